models:
  - name: int_billable_trips
    description: The trips that riders are charged for. Each minute that has begun counts.
  - name: int_net_payments
    description: Successful payments, less their refunds.
    columns:
      - {name: payment_id, data_tests: [unique]}
      - {name: net_cents, data_tests: [not_null]}
  - name: int_trip_fares
    description: The price of each trip, with the charge for a bike left outside a dock.
  - name: int_trip_routes
    columns:
      - {name: end_district, data_tests: [not_null]}
