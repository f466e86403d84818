version: 1
name: music_royalties
held_out: true
description: >-
  Prices an independent label's streams and downloads, divides the income among rights holders, and publishes their
  monthly statements with the label's territory and momentum reports. Published money is in US cents, not rounded.
parameters:
  min_seconds: [20, 30, 45]
  edge:
    - {method: ge, words: at least}
    - {method: gt, words: more than}
  student_tier: [paid, free]
  zone: [Europe/Berlin, America/New_York, America/Los_Angeles]
  fx:
    - {gbp: 1.26, eur: 1.05}
    - {gbp: 1.31, eur: 1.11}
  label_fee: [15, 20, 25]
  treaty_rate: [5, 10, 15]
  chart_days: [7, 14]
  heat:
    - {warm: 3, hot: 5}
    - {warm: 2, hot: 6}
  family_factor: [0.6, 0.75]
  floor: [0.3, 0.35]
sources:
  streams:
    description: The services' play reports, one row per delivery of a play, in no particular order.
    key: [play_id, delivery]
    columns:
      play_id: Identifies the play.
      delivery: 1 as first reported, and higher for each correction.
      service: "`tunewave`, `echobox` or `lumen`."
      isrc: The recording's code, as the service keyed it.
      territory: The listener's two-letter country code.
      plan: "`premium`, `family`, `student` or `ad_supported`."
      played_epoch: When the play began, in seconds since 1970-01-01 UTC.
      seconds_played: How long it lasted, in seconds.
      listener_id: The listener's 19-digit number, as text, the same on all services. Null for a private session.
      verdict: "The service's fraud check: `clean` or `artificial`."
  downloads:
    description: Download store transactions, one row per copy.
    key: [sale_id]
    columns:
      sale_id: Identifies the transaction.
      store: "`trackshop`, `hifi_direct` or `label_site`."
      isrc: The recording's code, in upper case.
      territory: The buyer's two-letter country code.
      sold_on: The accounting day, as DD/MM/YYYY.
      currency: "`USD`, `GBP`, `EUR` or `JPY`."
      price_minor: The price with tax, in the currency's smallest unit. Positive for refunds too.
      tax_minor: The tax in that price, in the same unit. Null where none is charged.
      kind: "`sale`, `refund`, or `promo` for a copy given away."
  rate_card:
    description: The negotiated streaming rates, as lines of the licensing team's file.
    key: [line]
    columns:
      line: Territory, tier, first day in effect (YYYY-MM-DD) and US cents per play, separated by semicolons.
  splits:
    description: Who owns what, one row per recording, payee and period. A recording's shares add up to the whole.
    key: [isrc, payee_id, valid_from]
    columns:
      isrc: The recording's code, in upper case. Recordings whose paperwork is outstanding are missing.
      valid_from: The first day of the deal, as YYYY-MM-DD.
      valid_to: The first day of the deal that replaced it. Null for the current one.
      payee_id: The rights holder.
      role: "`artist` or `producer`."
      share_bp: The payee's share in basis points, where 10,000 is the whole.
  payees:
    description: The rights holders, one row each.
    key: [payee_id]
    columns:
      payee_id: Identifies the payee.
      advance: What was left to recoup of their advance on 1 January 2025, in US dollars. Null if nothing.
      tax_status: "`domestic`, `treaty` or `foreign`."
stages:
  - id: rates
    inputs: [rate_card]
    code: stages/rates.py
    contract: {not_null: [cents], range: {cents: [0, 5]}}
  - id: clean_streams
    inputs: [streams]
    code: stages/clean_streams.py
    contract: {not_null: [isrc, day], unique: [play_id]}
  - id: priced_streams
    inputs: [clean_streams, rates]
    code: stages/priced_streams.py
    contract: {unique: [play_id], range: {cents: [0, 5]}}
  - id: clean_downloads
    inputs: [downloads]
    code: stages/clean_downloads.py
    contract: {not_null: [cents], unique: [sale_id], range: {cents: [-500, 500]}}
  - id: earnings
    inputs: [priced_streams, clean_downloads]
    code: stages/earnings.sql
    contract: {not_null: [day], unique: [isrc, territory, day, format]}
  - id: allocations
    inputs: [earnings, splits]
    code: stages/allocations.sql
    contract: {not_null: [payee_id, month]}
  - id: payee_months
    inputs: [allocations]
    code: stages/payee_months.sql
    contract: {not_null: [royalty], unique: [payee_id, month]}
  - id: statements
    inputs: [payee_months, payees]
    code: stages/statements.py
    contract: {not_null: [payable, withheld], unique: [payee_id, month], range: {unrecouped: [0, null]}}
  - id: territory_report
    inputs: [earnings, clean_streams]
    code: stages/territory_report.py
    contract: {not_null: [streaming, download], unique: [territory, month]}
  - id: track_days
    inputs: [clean_streams]
    code: stages/track_days.sql
    contract: {unique: [isrc, day], range: {paid_share: [0, 1]}}
  - id: track_momentum
    inputs: [track_days]
    code: stages/track_momentum.py
    contract: {not_null: [recent_plays, heat], unique: [isrc, day]}
outputs:
  statements:
    description: One row per payee and month in which one of their recordings was used.
    columns:
      payee_id: The rights holder, or `SUSPENSE`.
      month: The accounting month, as YYYY-MM.
      recordings: How many different recordings contributed.
      royalty: The month's royalty. Refunds can make it negative.
      unrecouped: What is left of the advance at the end of the month.
      payable: What the month adds to the payee's balance, before tax. Negative if refunds take some back.
      withheld: Tax withheld from that.
  territory_report:
    description: One row per territory and month with any use.
    columns:
      territory: The two-letter country code.
      month: The accounting month, as YYYY-MM.
      streaming: Income from streams.
      download: Income from downloads.
      plays: How many payable plays.
      listeners: How many different listeners made them.
  track_momentum:
    description: One row per recording and day with a chart play.
    columns:
      isrc: The recording's code, in upper case.
      day: The accounting day, as YYYY-MM-DD.
      plays: That day's chart plays.
      paid_share: The share of them on the paid tier, from 0 to 1.
      recent_plays: Chart plays over the momentum window.
      heat: "`cold`, `warm` or `hot`."
rules:
  territories: The label is licensed, and has rates, in US, GB, DE, JP, ZA and NA (Namibia).
  redeliveries: The highest delivery of a play replaces the earlier ones entirely.
  payable_play: A play is payable, and counted in reports, if it is clean and lasted __EDGE_WORDS__ __MIN_SECONDS__ s.
  recordings: Letter case and surrounding whitespace are ignored in a recording's code.
  tiers: >-
    Premium and family plans are on the `paid` tier, student plans on the `__STUDENT_TIER__` tier, and ad-supported
    listening on the `free` tier.
  accounting_day: A play belongs to the day on which it began in the time zone __ZONE__, with daylight saving time.
  stream_rate: >-
    A play earns the rate in effect on its day for its territory and tier. A rate holds from its first day until the
    next one for that territory and tier begins.
  download_value: >-
    A download earns its price less any tax, and a refund takes the same back. Promotional copies are excluded.
  currencies: >-
    The yen has no smaller unit, and the other currencies have hundredths. A pound is worth __FX_GBP__ dollars, a euro
    __FX_EUR__ and a yen 0.0067.
  download_day: A download or refund belongs to the day that the store gives, which is written day first.
  every_use: Income is the total of every play and every copy, even if several differ only in their id.
  splits_in_force: >-
    Income is divided by the shares in effect for that recording on the day of use. On a day of change, the new deal
    applies.
  suspense: >-
    Income from a recording with no deal goes in full to the payee `SUSPENSE`. It gets a statement like any other, with
    no advance and no tax.
  royalty: >-
    A payee's royalty is their total share of the month's income, less the label's fee of __LABEL_FEE__%. A recording
    counts once on a statement.
  recoupment: >-
    A payee's royalties, added up in month order, first pay off their own advance. Their balance is whatever exceeds it,
    and neither the balance nor what is left of the advance goes below 0. A month's payable amount is the change in the
    balance since their previous statement, and the balance starts at 0.
  withholding: >-
    Tax is withheld from a positive payable amount at 0% for domestic payees, __TREATY_RATE__% under a treaty and 30%
    for other foreign payees. Nothing is withheld from a negative one.
  territory_income: The territory report shows total income by format, with 0 for a format that had none.
  listeners: >-
    A listener counts once per territory and month, and their number is exact to the last digit. Private sessions count
    as plays but add no listener.
  chart_plays: Chart plays are all payable plays outside private sessions. The paid share is a fraction of those.
  momentum: >-
    Recent plays total a recording's chart plays over the __CHART_DAYS__ calendar days that end with the day shown,
    whether or not it was played on each of them.
  heat: A recording is `cold` below __HEAT_WARM__ recent plays, `warm` from __HEAT_WARM__, and `hot` from __HEAT_HOT__.
