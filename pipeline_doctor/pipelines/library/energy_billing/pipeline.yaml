version: 1
name: energy_billing
description: >-
  Prices a week of hourly smart-meter reads on time-of-use tariffs, and publishes each customer's daily usage, bill and
  account statement. Amounts are left unrounded; the print shop rounds them.
held_out: true
parameters:
  zone: [Europe/Dublin, Europe/Madrid, Europe/Athens]
  night_end: [6, 7, 8]
  peak:
    - {start: 16, end: 19}
    - {start: 17, end: 21}
  recent_days: [2, 3]
  home_tax: [0.05, 0.09]
  export_rate: [0.06, 0.11]
  standing: [3.5, 4.2]
  estimate_cap: [4, 6]
  assisted_pct: [6, 10]
sources:
  meter_reads:
    description: Hourly reads from the metering vendors. Only the hours that a vendor delivers are billed.
    key: [read_id]
    columns:
      read_id: Identifies the delivered row.
      meter_id: The eight-digit meter number. One vendor drops a leading zero.
      vendor: "`gridlink`, `voltnet` or `amperia`."
      hour_start: The start of the hour, in UTC, as YYYY-MM-DD HH:MM:SS.
      version: 1 at first, and higher for each correction of that meter's hour.
      kwh: Kilowatt-hours drawn, or -1 when the meter did not answer.
      export_kwh: Kilowatt-hours fed into the grid; null for a meter that cannot measure export.
  accounts:
    description: Customer accounts, each with one meter.
    key: [account_id]
    columns:
      account_id: Identifies the account.
      meter_id: The eight-digit meter number.
      plan: "`flex`, `saver` or `green`; in upper case on migrated accounts."
      segment: "`home`, `assisted` or `business`."
      discount_pct: The agreed discount on energy, in percent; null when there is none.
      brought_forward: Euros owed before this week; negative when the account is in credit.
  tariffs:
    description: The price list, one row per plan, band and period.
    key: [plan, band, valid_from]
    columns:
      plan: The plan.
      band: "`night`, `day` or `peak`."
      valid_from: The first day of the price, as YYYY-MM-DD.
      valid_to: The first day on which it no longer applies; null for the current price.
      cents_per_kwh: Euro cents per kilowatt-hour, before tax.
  payments:
    description: Payments from customers, one row each.
    key: [payment_id]
    columns:
      payment_id: Identifies the payment.
      account_id: The account, sometimes with a leading space.
      paid_on: The day it was paid, as YYYY-MM-DD or YYYY/MM/DD.
      method: "`direct_debit`, `card` or `voucher`."
      amount: Euros paid.
      outcome: "`cleared` or `bounced`; null while the bank has not answered."
stages:
  - id: standing_reads
    inputs: [meter_reads]
    code: stages/standing_reads.py
    contract: {columns: [meter_id, hour_start, kwh, export_kwh], unique: [meter_id, hour_start]}
  - id: customers
    inputs: [accounts]
    code: stages/customers.py
    contract: {unique: [account_id], not_null: [meter_id], range: {tax_rate: [0, 0.25]}}
  - id: receipts
    inputs: [payments]
    code: stages/receipts.py
    contract: {columns: [payment_id, account_id, paid_on, amount], not_null: [account_id]}
  - id: estimated
    inputs: [standing_reads]
    code: stages/estimated.py
    contract: {not_null: [kwh]}
  - id: banded
    inputs: [estimated]
    code: stages/banded.py
    contract: {not_null: [band]}
  - id: priced
    inputs: [banded, customers, tariffs]
    code: stages/priced.sql
    contract: {unique: [account_id, hour_start]}
  - id: daily_usage
    inputs: [priced]
    code: stages/daily_usage.py
    contract: {unique: [account_id, day], not_null: [kwh, recent_kwh]}
  - id: band_usage
    inputs: [priced]
    code: stages/band_usage.py
    contract: {unique: [account_id], range: {peak_share: [0, 1]}}
  - id: charges
    inputs: [customers, daily_usage]
    code: stages/charges.sql
    contract: {unique: [account_id], not_null: [kwh, export_credit], range: {days_read: [0, 8]}}
  - id: bills
    inputs: [charges, band_usage]
    code: stages/bills.py
    contract: {unique: [account_id], not_null: [standing_charge], range: {tax: [0, null]}}
  - id: statements
    inputs: [bills, receipts, customers]
    code: stages/statements.sql
    contract: {columns: [account_id, entry_id, posted_on, amount, balance], not_null: [entry_id]}
outputs:
  daily_usage:
    description: One row per account and local day with at least one read.
    columns:
      account_id: The account.
      day: The local day.
      kwh: Kilowatt-hours drawn, estimates included.
      cost: Their price in euros, before discount and tax.
      estimated_hours: How many of the day's reads were estimated.
      export_kwh: Kilowatt-hours exported; null when the meter cannot measure that.
      recent_kwh: Recent usage as of that day, in kilowatt-hours.
  bills:
    description: One row per account. Money is in euros.
    columns:
      account_id: The account.
      days_read: On how many days its meter has a read; zero for a silent meter.
      kwh: Kilowatt-hours billed.
      energy_charge: Their price after discount.
      export_credit: What we pay for exported energy.
      peak_share: The share of its kilowatt-hours drawn in the peak band; null when it drew none at all.
      standing_charge: The fixed charge for the week.
      tax: Tax due.
      total: What the customer owes for the week.
  statements:
    description: One row per bill and per credited payment.
    columns:
      account_id: The account.
      entry_id: The payment's id, or `BILL`.
      posted_on: The day of the entry, as YYYY-MM-DD.
      amount: Euros. A bill is entered as its total, a payment as a negative amount.
      balance: Euros owed just after this entry.
rules:
  meter_numbers: A meter number has eight digits, leading zeros included, however a vendor writes it.
  versions: Of several reads for one meter and hour, the highest version is used.
  estimates: >-
    An hour in which the meter did not answer is estimated from that same meter's last real read before it. With no
    earlier real read, the estimate is zero.
  plans: Plan names are case-insensitive. The price list writes it in lower case.
  local_time: Days and bands use the time zone __ZONE__, with daylight saving time.
  bands: >-
    An hour is banded by when it starts. Night runs from midnight up to __NIGHT_END__:00, and peak from
    __PEAK_START__:00 up to __PEAK_END__:00, Monday to Friday only. Every other hour is in the day band.
  prices: Each hour is priced at the rate for the account's plan and the hour's band that is in effect on its local day.
  daily_usage: >-
    Daily figures are totals over the day's hours. Export from a meter that cannot measure it is null, not zero.
  recent_usage: >-
    Recent usage is the account's total over the __RECENT_DAYS__ calendar days ending on that day, whether or not each
    of them has reads.
  peak_share: The peak share is an account's total peak kilowatt-hours over its total in all three bands.
  charges: >-
    Every account is billed, even if its meter was silent all week, when its usage and energy charge are zero. The
    energy charge is the week's cost less the account's discount, if it has one.
  export: Exported energy earns __EXPORT_RATE__ euros per kilowatt-hour. With none measured, the credit is zero.
  tax: The tax rate is __HOME_TAX__ for home and assisted accounts, and 0.2 for businesses.
  bill: >-
    Every account has a standing charge of __STANDING__ euros. Tax is due on the energy and standing charges together.
    The total is those two plus tax, less the export credit.
  payments: >-
    Every payment is credited to its account on the day it was paid, unless it has bounced. One that the bank has not
    yet answered is credited too.
  statement: >-
    The bill is posted on 2025-04-03. The balance starts from the amount brought forward and changes one entry at a
    time, by day and within a day in alphabetical order of entry id.
