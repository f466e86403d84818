seeds:
  - name: raw_trips
    description: Trips as the docks report them. A dock sometimes sends a trip twice.
    columns:
      - {name: end_station_id, description: Empty if the bike was left outside a dock.}
      - {name: status, description: "completed, force_closed or cancelled, with inconsistent case and padding."}
  - name: raw_riders
    description: One row for each account.
    columns:
      - {name: rider_id, data_tests: [unique, not_null]}
      - {name: is_staff, description: Staff ride free and appear in no report.}
  - name: raw_plans
    description: The price list, in cents.
  - name: raw_stations
    description: One row for each station.
  - name: raw_bikes
    description: One row for each bike.
  - name: raw_payments
    description: Payment attempts. A trip has any number of them.
    columns:
      - {name: payment_id, data_tests: [unique, not_null]}
  - name: raw_refunds
    description: Partial refunds. A payment has any number of them.
  - name: raw_damage_reports
    description: Damage that riders report after a trip.
    columns:
      - {name: severity, description: From 1 (cosmetic) to 5 (unrideable).}
      - {name: repair_cents, description: Empty until the workshop has priced the repair.}
