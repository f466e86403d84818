version: 1
name: insurance_claims
held_out: true
description: >-
  Values the claims on the 2024 book of policies as at __VALUATION__, before and after reinsurance, and gives the
  underwriters their loss ratios and the claims committee its review list.
parameters:
  valuation: ["2025-04-30", "2025-05-31", "2025-06-30"]
  standard_reserve: [750, 1000, 1500]
  review_reserve: [3000, 4000, 5000]
  review:
    - {op: ">=", words: at least}
    - {op: ">", words: above}
  affinity_share: [0.8, 0.875]
  legal_tail: [250, 400]
  fee_cap: [450, 600]
sources:
  policies:
    description: The policy system's export, one row per annual policy.
    key: [policy_no]
    columns:
      policy_no: Identifies the policy.
      product_code: "`MOT`, `HOM`, `TRV` or `LIA`."
      broker: "How it was sold: `direct`, `panel` or `affinity`."
      inception: The first day of cover, as DD/MM/YYYY.
      cancelled_on: The first day without cover, as YYYY-MM-DD. Null unless the policy was cancelled.
      gross_premium: The premium for the whole year, in pounds.
  claim_versions:
    description: Every saved version of every claim, in no order. Each version is the whole claim as it then stood.
    key: [claim_id, version]
    columns:
      claim_id: Identifies the claim.
      version: Counts up from 1 within a claim. Several versions may be saved on one day.
      policy_id: The number of the policy claimed on.
      loss_date: The day of the loss, as YYYY-MM-DD.
      cause: "`accident`, `theft`, `weather` or `glass`."
      recorded_on: The day this version was saved, as YYYY-MM-DD.
      status: "`open`, `closed` or `void`. A later version may reopen the claim."
      reserve: The handler's estimate of what is still to pay, in pounds. Null when there is none, or it was withdrawn.
      litigated: "`Y` while lawyers are involved, otherwise `N`."
      fraud_finding: "`suspected`, `cleared` or `proven`. Null when no finding is used."
  payments:
    description: The claims ledger, one row per movement of money.
    key: [payment_id]
    columns:
      payment_id: Identifies the movement.
      claim_id: The claim it belongs to.
      paid_on: The day the money moved, as YYYY-MM-DD.
      kind: "`indemnity` and `expense` are paid out; a `recovery` is received."
      office: The claims office that booked it.
      amount: Pounds, always positive.
      bank_reference: The reference of the bank transfer. Null for a cheque.
  treaties:
    description: The reinsurance team's sheet, one row per product that has a treaty.
    key: [Product]
    columns:
      Product: The name of the product.
      Retention GBP: The most that the company bears on one claim, in pounds.
stages:
  - id: clean_policies
    inputs: [policies]
    code: stages/clean_policies.py
    contract: {columns: [policy_id, product, inception, cancelled_on, premium], not_null: [policy_id]}
  - id: earned_premium
    inputs: [clean_policies]
    code: stages/earned_premium.sql
    contract: {columns: [policy_id, product, underwriting_month], range: {earned_premium: [0, null]}}
  - id: claim_positions
    inputs: [claim_versions]
    code: stages/claim_positions.py
    contract: {not_null: [policy_id], unique: [claim_id]}
  - id: case_reserves
    inputs: [claim_positions]
    code: stages/case_reserves.py
    contract: {not_null: [reserve], range: {reserve: [0, null]}}
  - id: paid_to_date
    inputs: [payments]
    code: stages/paid_to_date.py
    contract: {not_null: [paid], unique: [claim_id]}
  - id: incurred_claims
    inputs: [case_reserves, earned_premium, paid_to_date]
    code: stages/incurred_claims.sql
    contract: {columns: [claim_id, product, reserve, incurred], not_null: [incurred]}
  - id: net_claims
    inputs: [incurred_claims, treaties]
    code: stages/net_claims.sql
    contract: {unique: [claim_id]}
  - id: review_queue
    inputs: [incurred_claims]
    code: stages/review_queue.sql
  - id: loss_ratios
    inputs: [earned_premium, net_claims]
    code: stages/loss_ratios.py
    contract: {not_null: [claims, net_incurred], unique: [product, underwriting_month]}
outputs:
  net_claims:
    description: One row per claim that exists at the valuation date.
    columns:
      claim_id: Identifies the claim.
      product: The name of the policy's product.
      underwriting_month: The policy's underwriting month, as YYYY-MM.
      cause: The cause of the loss.
      reserve: The reserve held, in pounds.
      incurred: The incurred cost, in pounds. Recoveries can make it negative.
      net_incurred: The part of it that the company bears after reinsurance, in pounds.
  review_queue:
    description: One row per claim that the committee reviews.
    columns:
      claim_id: Identifies the claim.
      product: The name of the policy's product.
      reserve: The reserve held, in pounds.
      incurred: The incurred cost before reinsurance, in pounds.
  loss_ratios:
    description: One row per product and underwriting month in which a policy began.
    columns:
      product: The name of the product.
      underwriting_month: The month, as YYYY-MM.
      policies: How many policies began.
      earned: Their total earned premium, in pounds.
      claims: How many of their claims count towards claim frequency.
      net_incurred: The total cost of all their claims after reinsurance, in pounds.
      loss_ratio: That cost as a fraction of the earned premium, not rounded.
rules:
  written_premium: Every policy is on the book at its gross premium, whether or not it was cancelled.
  products: "Products are reported by name: MOT is Motor, HOM is Home, TRV is Travel and LIA is Liability."
  underwriting_month: A policy and all its claims belong to the calendar month in which its cover began.
  earning: >-
    A policy earns one 365th of its premium for each day from inception up to, but not including, the valuation date or
    the cancellation date, whichever comes first. It never earns more than 365 days.
  valuation: Claim versions and payments count if they are dated on or before the valuation date, __VALUATION__.
  claim_position: >-
    A claim takes every field from its highest-numbered version at the valuation date, including nulls. If that version
    is void, there is no claim.
  litigation: A claim is in litigation only when it is marked `Y`.
  reserves: >-
    An open claim is reserved at the handler's estimate, or at __STANDARD_RESERVE__ pounds when there is none. Closing a
    claim releases its reserve to zero.
  payments: >-
    The amount paid on a claim is all its indemnity plus all its expenses, less all its recoveries. Cheques count like
    transfers.
  incurred: The incurred cost of a claim is the amount paid plus the reserve. A claim with no payment yet costs its reserve.
  fraud: Claims with proven fraud are excluded from every report. All others stay in, investigated or not.
  reinsurance: >-
    On each claim the company bears the incurred cost up to the retention of the product's treaty. Without a treaty it
    bears the whole cost.
  review: >-
    The committee reviews open claims only: those in litigation, and those with a reserve of __REVIEW_WORDS__
    __REVIEW_RESERVE__ pounds.
  loss_ratio: >-
    The loss ratio of a product and underwriting month is its total cost after reinsurance over its total earned
    premium. One without claims is reported with zero claims and zero cost.
