version: 1
name: payment_reconciliation
description: >-
  Checks what the card processor collected in March 2025 against the US and European ledgers. Treasury reads the daily
  settlement in US dollars, and the accounts team works through the list of breaks.
parameters:
  zone: [America/New_York, America/Chicago, Europe/Berlin, Asia/Singapore]
  quote_type: [mid, bid]
  tolerance: [0.02, 0.05, 0.25, 0.5]
  late_days: [3, 4, 5]
  card_check: [2, 3, 4, 5]
sources:
  processor_events:
    description: The processor's event feed, in no order. A charge has one row for each status it has been through.
    key: [event_id]
    columns:
      event_id: Identifies the event. Says nothing about its order.
      charge_id: The charge. An order paid in instalments has several.
      sequence: Numbers the events of one charge, from 1.
      order_ref: The order, as passed by the checkout.
      created: When the charge was made, in seconds since 1970-01-01 UTC.
      status: "`captured`, `settled`, `voided` or `failed`."
      method: "`card`, `wallet` or `bank_debit`."
      currency: "`usd`, `eur`, `gbp`, `jpy` or `krw`."
      amount_minor: The amount in the currency's smallest unit.
      fee_usd: The processor's fee in US dollars. Null if there was none.
  us_ledger:
    description: Journal lines of the US company, which books orders in dollars, yen and won.
    key: [entry_id]
    columns:
      entry_id: Identifies the line.
      order_ref: The order, in upper case.
      posted_on: The day of posting, as YYYY-MM-DD.
      account: "`card_clearing`, `wallet_clearing` or `gift_cards`."
      side: "`debit` or `credit`."
      currency: "`USD`, `JPY` or `KRW`."
      amount: Unsigned, in the currency's main unit, as text with a currency sign and grouping commas, such as $1,204.50.
      memo: "`manual` or `migration`. Null for an automatic posting."
  eu_ledger:
    description: Clearing lines of the European company, which books orders in euros and pounds.
    key: [document_no]
    columns:
      document_no: Identifies the line.
      order_ref: The order, in upper case.
      booking_date: The day of posting, as DD/MM/YYYY.
      state: "`posted` or `parked`."
      currency: "`EUR` or `GBP`."
      amount: In the currency's main unit, as text with a decimal comma and no grouping, such as 1204,50.
      memo: "`manual` or `migration`. Null for an automatic posting."
  fx_quotes:
    description: The bank's exchange rates. There are none for the US dollar itself.
    key: [quote_id]
    columns:
      quote_id: Identifies the quote.
      currency: The currency, in upper case.
      quote_type: "`mid` or `bid`."
      quoted_at: When it was published, as YYYY-MM-DD HH:MM:SS in UTC.
      usd_rate: US dollars for one main unit of the currency. Null if the bank withdrew the quote.
stages:
  - id: charges
    inputs: [processor_events]
    code: stages/charges.py
    contract: {columns: [charge_id, order_ref, currency, charged_at, amount], unique: [charge_id]}
  - id: rates
    inputs: [fx_quotes]
    code: stages/rates.py
    contract: {not_null: [usd_rate], unique: [currency, quoted_at]}
  - id: converted_charges
    inputs: [charges, rates]
    code: stages/converted_charges.py
    contract: {not_null: [amount_usd, business_day], unique: [charge_id], range: {amount_usd: [0, 1000000]}}
  - id: us_entries
    inputs: [us_ledger]
    code: stages/us_entries.py
    contract: {columns: [order_ref, currency, posted_on, amount, memo]}
  - id: eu_entries
    inputs: [eu_ledger]
    code: stages/eu_entries.py
    contract: {columns: [order_ref, currency, posted_on, amount, memo], not_null: [order_ref]}
  - id: booked_orders
    inputs: [us_entries, eu_entries]
    code: stages/booked_orders.sql
    contract: {unique: [order_ref]}
  - id: charged_orders
    inputs: [converted_charges]
    code: stages/charged_orders.sql
    contract: {not_null: [charged], unique: [order_ref]}
  - id: matched_orders
    inputs: [charged_orders, booked_orders]
    code: stages/matched_orders.py
    contract: {not_null: [outcome, difference], unique: [order_ref, currency]}
  - id: breaks
    inputs: [matched_orders]
    code: stages/breaks.sql
    contract: {not_null: [ledger_entries]}
  - id: daily_settlement
    inputs: [converted_charges, matched_orders]
    code: stages/daily_settlement.sql
    contract: {not_null: [net_usd], unique: [business_day, currency], range: {match_rate: [0, 1]}}
outputs:
  breaks:
    description: One row per order that is not matched.
    columns:
      order_ref: The order, in upper case.
      currency: Its currency, in upper case.
      outcome: "`not_charged`, `not_booked`, `amount_differs` or `posted_late`."
      charged: The total collected, in the currency's main unit. Null if no charge counts.
      booked: The total booked, in the currency's main unit. Null if no ledger line counts.
      difference: Charged less booked, to two decimals, with a missing side taken as zero.
      ledger_entries: How many ledger lines count towards it; 0 if none.
  daily_settlement:
    description: One row per business day and currency with a collected charge.
    columns:
      business_day: The day of the charges, as YYYY-MM-DD.
      currency: Their currency, in upper case.
      charges: How many charges were collected.
      orders: How many different orders they belong to.
      gross_usd: Their total in US dollars, not rounded.
      net_usd: That total less fees.
      match_rate: The share of the charges, from 0 to 1, whose order is matched.
rules:
  latest_event: The event with the highest sequence gives a charge's status. Only a charge that is now captured or settled counts as collected.
  references: Order references and currency codes are compared in upper case, without surrounding spaces.
  minor_units: Dollars, euros and pounds have 100 minor units. The yen and the won have none, so the processor sends whole yen and won.
  business_day: A charge belongs to the calendar day on which it was made in __ZONE__.
  fx: >-
    A charge is converted at the latest __QUOTE_TYPE__ quote for its currency published at or before the charge,
    ignoring withdrawn quotes. Dollars convert at 1.
  ledger_scope: >-
    Only the two clearing accounts of the US ledger and posted lines of the European ledger count. Lines marked as
    migration are excluded from both; all others stay in.
  ledger_amounts: Every ledger line counts at its full written value. In the US ledger a debit adds and a credit subtracts.
  booked: >-
    An order's booked amount is the total, to two decimals, of its lines in both ledgers. Equal instalments posted on
    the same day are separate lines, and each counts. The order's posting day is that of its last line.
  charged: An order's charged amount is the total of its collected charges, to two decimals. Its business day is that of the first.
  matching: >-
    Every order with a collected charge or a ledger line is reconciled, by reference and currency. The first that fits
    is its outcome: `not_charged` if it has no collected charge; `not_booked` if it has no ledger line; `amount_differs`
    if the two sides are more than __TOLERANCE__ apart either way, in the order's currency; `posted_late`; `matched`.
    Every order that is not matched is a break.
  posting_lag: >-
    An order is posted late if its posting day is more than __LATE_DAYS__ days after its business day.
  settlement: >-
    The settlement covers every collected charge, matched or not. Net is gross less fees, and a charge with no fee
    counts in full.
