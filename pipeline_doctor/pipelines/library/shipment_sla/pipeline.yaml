version: 1
name: shipment_sla
held_out: true
description: >-
  Compares what the carriers' scans show with the delivery date promised for each shipment. The logistics team uses it
  to rate carriers week by week and to claim back freight on late deliveries.
parameters:
  zone: [America/New_York, America/Chicago, America/Los_Angeles]
  cutoff: [14, 15, 17]
  remote_days: [5, 6]
  grace_days: [0, 1]
  full_refund_days: [3, 4]
  part_share: [0.25, 0.4, 0.5]
  heavy_kg: [18, 25]
sources:
  shipments:
    description: The warehouse's shipments, one row each.
    key: [shipment_id]
    columns:
      shipment_id: Identifies the shipment.
      storefront: Where the order came from, `web` or `marketplace`.
      carrier: "`bluepost` and `roadline` are parcel networks; `metrobike` and `swiftvan` are couriers."
      service: "`standard` or `express`."
      postcode: The five-digit destination ZIP code. The marketplace drops a leading zero.
      ready_at: When it was packed, in UTC, as YYYY-MM-DD HH:MM:SS.
      weight_kg: Weight in kilograms.
      freight: What the carrier charges, in US dollars.
      status: "`shipped` or `cancelled`."
  network_feed:
    description: Scans from the parcel networks. No shipment is scanned twice in one second.
    key: [scan_id]
    columns:
      scan_id: Identifies the scan. It says nothing of their order.
      shipment_id: The shipment, sometimes with a trailing space.
      event: "`collected`, `sorted`, `attempted`, `delivered` or `returned`."
      scanned_at: In UTC, as YYYY-MM-DD HH:MM:SS or, from older scanners, YYYY/MM/DD HH:MM:SS.
      depot: The depot's code; null when the scanner is not assigned to one.
  courier_feed:
    description: Scans from the couriers' phone app.
    key: [ping_id]
    columns:
      ping_id: Identifies the scan.
      reference: The shipment id, sometimes typed in lower case.
      code: "`PU`, `HB`, `NH`, `DL` or `RT`."
      epoch: Seconds since 1970-01-01 UTC.
      app: "`android` or `ios`."
  transit_times:
    description: Agreed transit times for standard service. Remote areas are not listed.
    key: [area]
    columns:
      area: A two-digit delivery area.
      transit_days: Working days from dispatch to delivery.
stages:
  - id: consignments
    inputs: [shipments]
    code: stages/consignments.py
    contract: {columns: [shipment_id, carrier, service, area, ready_on], not_null: [shipment_id, area]}
  - id: network_scans
    inputs: [network_feed]
    code: stages/network_scans.py
    contract: {columns: [shipment_id, event, scanned_at], not_null: [shipment_id]}
  - id: courier_scans
    inputs: [courier_feed]
    code: stages/courier_scans.py
    contract: {columns: [shipment_id, event, scanned_at], not_null: [shipment_id, scanned_at]}
  - id: promises
    inputs: [consignments, transit_times]
    code: stages/promises.py
    contract: {not_null: [promised_on]}
  - id: all_scans
    inputs: [network_scans, courier_scans]
    code: stages/all_scans.sql
    contract: {columns: [shipment_id, event, scanned_at]}
  - id: journeys
    inputs: [all_scans]
    code: stages/journeys.sql
    contract: {unique: [shipment_id]}
  - id: outcomes
    inputs: [promises, journeys]
    code: stages/outcomes.py
    contract: {not_null: [last_event, days_late], range: {days_late: [0, 60], transit_hours: [0, null]}}
  - id: scorecard
    inputs: [outcomes]
    code: stages/scorecard.sql
    contract: {unique: [carrier, service, week], range: {on_time_rate: [0, 1], shipments: [1, null]}}
  - id: credit_claims
    inputs: [outcomes]
    code: stages/credit_claims.py
    contract: {not_null: [credit], range: {days_late: [1, null], credit: [0, null]}}
outputs:
  outcomes:
    description: One row per shipment that was not cancelled.
    columns:
      shipment_id: Identifies the shipment.
      carrier: Its carrier.
      service: Its service level.
      freight: The carrier's charge, in US dollars.
      promised_on: The day by which it was to be delivered.
      last_event: What its most recent scan says, or `unscanned`.
      transit_hours: Hours from collection to delivery, unrounded; null until it is delivered.
      days_late: Calendar days past the promise; zero when on time.
  scorecard:
    description: One row per carrier, service level and week of the promised day.
    columns:
      carrier: The carrier.
      service: The service level.
      week: The Monday that starts the week, as YYYY-MM-DD.
      shipments: How many shipments were promised for that week.
      delivered: How many of them have been delivered.
      on_time_rate: The share of all those shipments that were not late, from 0 to 1, unrounded.
      mean_transit_hours: The mean over those delivered; null when there are none.
      worst_days_late: The most days late among the shipments.
  credit_claims:
    description: One row per shipment for which we claim freight back.
    columns:
      shipment_id: Identifies the shipment.
      carrier: Whom we claim from.
      days_late: Calendar days past the promise.
      credit: US dollars claimed, unrounded.
rules:
  cancelled: Cancelled shipments are excluded from everything, even if they were scanned. All others are reported.
  area: The delivery area is the first two digits of the full five-digit ZIP code.
  dispatch_day: >-
    The warehouse works on __ZONE__ time. A shipment packed at __CUTOFF__:00 or later counts from the next day, and one
    that would leave at the weekend leaves on Monday.
  promise: >-
    Delivery is promised a number of working days (Monday to Friday) after dispatch: one for express anywhere, and for
    standard the area's transit time, or __REMOTE_DAYS__ in an unlisted area.
  references: A scan belongs to its shipment whatever the padding or letter case of the id. Our ids are in upper case.
  scan_times: Every scan has a time, whichever way it is written, and is converted to the time zone __ZONE__.
  courier_codes: In the courier app PU means collected, HB sorted, NH attempted, DL delivered and RT returned.
  feeds: Scans from the networks and from the couriers are treated equally.
  journey: >-
    A shipment's last event is that of its latest scan. Where it was collected, attempted or delivered more than once,
    the first such scan gives the time.
  unscanned: A shipment with no scan at all is still reported, with the last event `unscanned`.
  transit_hours: Transit time is the whole span from collection to delivery in the warehouse's local time, in hours.
  lateness: >-
    Lateness runs from the promised day to the day of delivery. Without one, it runs to the report date, 2025-03-31.
    Early delivery counts as zero days late.
  scorecard: >-
    Each carrier is rated separately for each service level and each week, Monday to Sunday. Undelivered shipments count
    in the on-time rate but not in the transit time.
  claimable: >-
    We claim for every shipment more than __GRACE_DAYS__ day(s) late, except unscanned ones, which the carrier may never
    have received.
  credit: >-
    The credit is the shipment's whole freight from __FULL_REFUND_DAYS__ days late, and __PART_SHARE__ of it below that.
