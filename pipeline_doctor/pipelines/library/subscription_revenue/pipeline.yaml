version: 1
name: subscription_revenue
description: >-
  Measures the monthly recurring revenue (MRR) of a per-seat software product at each month-end from January to May
  2025, and explains each month's change for the board report. December 2024 is measured only to open January.
parameters:
  zone: [America/New_York, America/Los_Angeles, Asia/Tokyo, Australia/Sydney]
  trial_days: [7, 14, 30]
  cancel:
    - {operator: ">", text: no longer counts}
    - {operator: ">=", text: still counts}
  key_deal:
    - {cents: 40000, dollars: 400}
    - {cents: 60000, dollars: 600}
  minimum_seats: [8, 10, 15]
  small_fall_cents: [2500, 4000, 6000]
  partner_segment: [channel, indirect]
sources:
  subscriptions:
    description: One row per subscription, from the billing system. An account can hold several.
    key: [subscription_id]
    columns:
      subscription_id: Identifies the subscription.
      account_id: The account that holds it.
      plan: "`starter`, `team` or `scale`, as typed at sign-up."
      channel: "Where it was sold: `web`, `sales` or `app_store`."
      signed_up_on: The day of sign-up, as YYYY-MM-DD in company time.
      cancelled_on: The day of cancellation, as YYYY-MM-DD in company time. Null if it was never cancelled.
      initial_seats: Seats bought at sign-up.
      monthly_discount: US dollars agreed off each month's bill. Null if there is none.
  seat_changes:
    description: Requests to change a subscription's seats, in no order. No two for one subscription share a time.
    key: [change_id]
    columns:
      change_id: Identifies the request. Says nothing about its time.
      subscription_id: The subscription.
      changed_at: When it was made, as YYYY-MM-DD HH:MM:SS in UTC.
      seats: The new total number of seats.
      status: "`applied`, `declined` or `quoted`."
      origin: "`console`, `api` or `support`."
  accounts:
    description: One row per account, from the CRM.
    key: [account_id]
    columns:
      account_id: Identifies the account.
      size_code: "`S`, `M` or `E`. Null until sales has sized the account."
      market: "`NA` (North America), `EMEA` or `APAC`."
      account_type: "`customer`, `partner` or `internal`."
  plan_prices:
    description: The history of list prices, one row per plan, market and period, with no gaps.
    key: [plan, market, valid_from]
    columns:
      plan: The plan, in lower case.
      market: The market.
      valid_from: The first day of this price, as YYYY-MM-DD.
      valid_to: The first day on which it no longer applies, as YYYY-MM-DD. Null for the current price.
      seat_price: US dollars per seat per month.
stages:
  - id: customers
    inputs: [accounts]
    code: stages/customers.py
    contract: {columns: [account_id, segment, market], not_null: [segment], unique: [account_id]}
  - id: terms
    inputs: [subscriptions]
    code: stages/terms.py
    contract: {columns: [subscription_id, plan, trial_ends_on, discount_cents], unique: [subscription_id]}
  - id: seat_history
    inputs: [seat_changes]
    code: stages/seat_history.py
    contract: {columns: [subscription_id, changed_on, seats], unique: [subscription_id, changed_on]}
  - id: price_book
    inputs: [plan_prices]
    code: stages/price_book.py
    contract: {not_null: [seat_cents], range: {seat_cents: [500, 10000]}}
  - id: live_months
    inputs: [terms, customers]
    code: stages/live_months.sql
    contract: {not_null: [segment], unique: [subscription_id, month_end]}
  - id: seated_months
    inputs: [live_months, seat_history]
    code: stages/seated_months.py
    contract: {not_null: [seats], range: {seats: [1, null]}}
  - id: subscription_mrr
    inputs: [seated_months, price_book]
    code: stages/subscription_mrr.sql
    contract: {unique: [subscription_id, month], range: {mrr_cents: [0, null]}}
  - id: account_mrr
    inputs: [subscription_mrr]
    code: stages/account_mrr.py
    contract: {not_null: [mrr_cents], unique: [account_id, month]}
  - id: movements
    inputs: [account_mrr]
    code: stages/movements.sql
    contract: {not_null: [opening_cents, movement], unique: [account_id, month]}
  - id: mrr_bridge
    inputs: [movements]
    code: stages/mrr_bridge.py
    contract: {unique: [month, segment, movement]}
  - id: plan_mix
    inputs: [subscription_mrr]
    code: stages/plan_mix.sql
    contract: {not_null: [mrr], unique: [month, plan, market]}
outputs:
  mrr_bridge:
    description: One row per month, segment and kind of movement that occurred.
    columns:
      month: The month, as YYYY-MM.
      segment: The accounts' segment.
      movement: "`new`, `reactivation`, `expansion`, `contraction`, `churn` or `retained`."
      accounts: How many accounts moved that way.
      opening_mrr: Their total MRR at the end of the month before, in US dollars.
      closing_mrr: Their total MRR at the end of this month, in US dollars.
      mrr_change: Closing less opening MRR, to the cent.
  plan_mix:
    description: One row per month, plan and market, covering the subscriptions that count at that month-end.
    columns:
      month: The month, as YYYY-MM.
      plan: The plan, in lower case.
      market: The accounts' market.
      accounts: How many different accounts hold those subscriptions.
      subscriptions: How many subscriptions there are.
      seats: Their total seats.
      key_deals: How many of them are key deals.
      mrr: Their total MRR, in US dollars and cents.
rules:
  customers: Internal accounts and their subscriptions are excluded from every figure.
  segments: >-
    Size codes S, M and E stand for the segments `small`, `mid_market` and `enterprise`, and an account with no code is
    `unassigned`.
  plans: Letter case and surrounding whitespace in a plan name are ignored.
  billing_start: >-
    A trial ends __TRIAL_DAYS__ days after sign-up. The rest of the calendar month in which it ends is free, and the
    subscription counts from the next month on.
  live: >-
    A subscription counts at each month-end until it is cancelled. One cancelled on the last day of a month
    __CANCEL_TEXT__ at that month-end.
  calendar: Days and months follow company time, which is __ZONE__.
  seats: >-
    A subscription's seats at a month-end are those of its latest applied change up to the end of that day, or its
    initial seats if it has had none.
  prices: Seats are priced, to the exact cent, at the list price of the plan in the account's market on the month's last day.
  mrr: >-
    A subscription's MRR is its seats times the seat price, less any monthly discount to the exact cent, and never below
    zero.
  account_mrr: An account's MRR is the total over its subscriptions, and zero in a month when none counts.
  movements: >-
    From January 2025, each account is compared with its own previous month-end. A rise from zero is `reactivation` if
    it had MRR at any earlier month-end measured, otherwise `new`. A fall to zero is `churn`. Any other rise is
    `expansion`, any other fall is `contraction`, and the rest are `retained`. An account with no MRR at either
    month-end is excluded.
  bridge: The bridge adds up the opening and closing MRR of the accounts in each movement, in dollars.
  plan_mix: >-
    The plan mix covers January 2025 onwards and counts an account once per row. A subscription with MRR of
    __KEY_DEAL_DOLLARS__ dollars or more is a key deal.
