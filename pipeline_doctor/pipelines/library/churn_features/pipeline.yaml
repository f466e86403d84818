version: 1
name: churn_features
description: >-
  Builds the churn model's training data: for each account and monthly snapshot, features from what was known before
  that day began, and a label from what happened afterwards. All dates and times are UTC.
parameters:
  horizon: [30, 45, 60]
  edge:
    - {method: le, words: no more than}
    - {method: lt, words: fewer than}
  min_tenure: [14, 30]
  window: [21, 28, 35]
  support_days: [45, 60]
  min_minutes: [1, 2, 5]
  p2:
    - {flag: 1, words: P1 and P2 tickets}
    - {flag: 0, words: Only P1 tickets}
  grace: [5, 10, 14]
  bands:
    - {young: 90, old: 365}
    - {young: 180, old: 400}
  minutes_cap: [180, 240]
  cheque_days: [7, 12]
sources:
  usage:
    description: Product telemetry, one row per session. It includes use during a trial and after cancellation.
    key: [usage_id]
    columns:
      usage_id: Identifies the session.
      account_id: The account.
      seat_no: Which of the account's seats was used.
      used_on: The day, as YYYY-MM-DD.
      client: "`web`, `desktop`, `mobile` or `api`."
      minutes: The length of the session, in minutes.
  accounts:
    description: The customer list as of July 2025, one row per account.
    key: [account_id]
    columns:
      account_id: Identifies the account.
      signed_up_on: The first paid day, as YYYY-MM-DD.
      cancelled_on: The first day without a subscription, as YYYY-MM-DD. Null if still subscribed.
      cancel_reason: "`price`, `competitor` or `merger`. Null if still subscribed."
      industry: "`retail`, `finance` or `education`. Null if the customer did not say."
      sales_channel: "`self_serve`, `direct` or `reseller`."
  plans:
    description: Each account's plan history, without gaps or overlaps.
    key: [account_id, valid_from]
    columns:
      account_id: The account.
      valid_from: The first day of this plan, as YYYY-MM-DD.
      valid_to: The first day of the next plan. Null for the current one.
      plan: "`starter`, `team` or `business`."
      seats: How many seats are paid for.
  tickets:
    description: Help desk tickets, one row each.
    key: [ticket_id]
    columns:
      ticket_id: Identifies the ticket.
      account_id: The account that raised it.
      opened_at: As YYYY-MM-DD HH:MM:SS.
      resolved_at: In the same form. Null if still open.
      priority: "`P1`, `P2` or `P3`."
      topic: "`bug`, `how_to` or `spam`. Null if nobody has classified it."
  invoices:
    description: Invoices, one row each. An invoice is paid in full or not at all.
    key: [invoice_id]
    columns:
      invoice_id: Identifies the invoice.
      account_id: The account billed.
      due_on: The due date, as YYYY-MM-DD.
      paid_on: The day the payment was booked, as YYYY-MM-DD. Null if unpaid.
      method: "`card`, `transfer` or `cheque`."
      amount: US dollars, before any discount.
      discount: US dollars. Null if there is none.
stages:
  - id: snapshots
    inputs: [accounts]
    code: stages/snapshots.py
    contract: {not_null: [tenure_days], unique: [account_id, snapshot], range: {tenure_days: [0, null]}}
  - id: clean_usage
    inputs: [usage]
    code: stages/clean_usage.py
    contract: {not_null: [account_id, minutes], unique: [usage_id]}
  - id: clean_tickets
    inputs: [tickets]
    code: stages/clean_tickets.py
    contract: {not_null: [opened_at], range: {hours: [0, null]}}
  - id: clean_invoices
    inputs: [invoices]
    code: stages/clean_invoices.py
    contract: {not_null: [owed], range: {owed: [0, null]}}
  - id: usage_features
    inputs: [snapshots, clean_usage]
    code: stages/usage_features.sql
    contract: {not_null: [minutes], unique: [account_id, snapshot]}
  - id: seat_features
    inputs: [usage_features, plans]
    code: stages/seat_features.sql
    contract: {unique: [account_id, snapshot], range: {seat_use: [0, 1]}}
  - id: support_features
    inputs: [snapshots, clean_tickets]
    code: stages/support_features.sql
    contract: {not_null: [urgent_tickets], unique: [account_id, snapshot]}
  - id: billing_features
    inputs: [snapshots, clean_invoices]
    code: stages/billing_features.py
    contract: {unique: [account_id, snapshot], range: {worst_days_late: [1, null]}}
  - id: recency
    inputs: [snapshots, clean_usage]
    code: stages/recency.py
    contract: {not_null: [idle_days], range: {idle_days: [1, null]}}
  - id: training_set
    inputs: [snapshots, seat_features, support_features, recency, billing_features]
    code: stages/training_set.py
    contract: {not_null: [churned, tenure_band, overdue_amount], unique: [account_id, snapshot]}
  - id: feature_trends
    inputs: [training_set]
    code: stages/feature_trends.py
    contract: {columns: [minutes_change, peer_minutes], unique: [account_id, snapshot]}
  - id: segment_churn
    inputs: [training_set]
    code: stages/segment_churn.py
    contract: {unique: [snapshot, industry, tenure_band], range: {churn_rate: [0, 1]}}
outputs:
  training_set:
    description: One row per account and snapshot (1 March, 1 April and 1 May 2025). Nothing is rounded.
    columns:
      account_id: The account.
      snapshot: The snapshot day, as YYYY-MM-DD.
      industry: The account's industry. Null if unknown.
      tenure_days: Days from sign-up to the snapshot.
      tenure_band: "`new`, `settled` or `mature`."
      plan: The plan in effect.
      sittings: How many sessions fall in the activity window.
      active_days: On how many different days.
      minutes: Their total length.
      seat_use: The share of paid seats in use, from 0 to 1.
      idle_days: Days since the product was last used.
      tickets: How many tickets fall in the support window.
      urgent_tickets: How many of those are urgent.
      mean_resolution_hours: Their mean time to resolution. Null if none had been resolved.
      overdue_amount: US dollars overdue.
      worst_days_late: Days since the oldest overdue invoice fell due. Null if there is none.
      churned: The label, 1 or 0.
  feature_trends:
    description: Derived features, one row for each row of the training set.
    columns:
      account_id: The account.
      snapshot: The snapshot day.
      minutes_change: The change in minutes of use.
      peer_minutes: The minutes of a typical account like it.
  segment_churn:
    description: The model team's monitoring table, one row per snapshot, industry and tenure band.
    columns:
      snapshot: The snapshot day.
      industry: The industry. Null if unknown.
      tenure_band: The tenure band.
      accounts: How many accounts are in the training set.
      churned: How many are labelled 1.
      churn_rate: The share labelled 1.
      mean_seat_use: The plain mean of their seat use.
      overdue_amount: Their total overdue, in US dollars.
rules:
  population: >-
    A snapshot holds every account that signed up at least __MIN_TENURE__ days before it and is still subscribed on the
    day. An account cancelled on the snapshot day itself is excluded.
  label: >-
    The label is 1 if the account cancels __EDGE_WORDS__ __HORIZON__ days after the snapshot, and 0 otherwise.
  real_use: Only web, desktop and mobile sessions of at least __MIN_MINUTES__ min count as use.
  activity_window: >-
    The activity window is the __WINDOW__ whole days before the snapshot. The snapshot day itself is excluded.
  activity: >-
    Activity features total an account's sessions in the window, counting each day and each seat once. An account with
    no sessions there keeps its row, with zeros.
  seat_use: Seat use is the number of different seats used in the activity window, as a fraction of the seats paid for.
  plan_in_force: The plan and seats are those in effect on the snapshot day. On a day of change, the new plan applies.
  support: >-
    The support window is the __SUPPORT_DAYS__ whole days before the snapshot. Every ticket opened in it counts,
    including an unclassified one, except spam. An account with none keeps its row, with zero tickets.
  urgent: __P2_WORDS__ are urgent. An account with none shows 0.
  resolution: >-
    Time to resolution is all the elapsed time from opening to resolution, in hours. The mean covers only tickets that
    had been resolved before the snapshot day began.
  invoice_value: An invoice is worth its amount less any discount.
  arrears: >-
    An invoice is overdue if the snapshot is more than __GRACE__ days past its due date and it had not been paid before
    the snapshot day. The overdue amount is the total value of such invoices, and 0 if there are none.
  recency: >-
    Idle days run from the account's last day of use before the snapshot day, however long ago, to the snapshot. If it
    had never used the product, they equal its tenure.
  one_row: Every account in a snapshot has exactly one row, with the features of that snapshot alone.
  tenure_bands: >-
    An account is `new` below __BANDS_YOUNG__ days of tenure, `settled` from day __BANDS_YOUNG__, and `mature` from day
    __BANDS_OLD__.
  trend: >-
    The change in minutes is an account's minutes less its own minutes at the previous snapshot. It is null at the
    account's first snapshot.
  peers: Peer minutes are the median minutes of the accounts on the same plan at the same snapshot.
  segments: Monitoring covers every row of the training set. Accounts of unknown industry form segments of their own.
