models:
  - name: stg_trips
    description: One row for each trip.
    columns:
      - {name: trip_id, data_tests: [unique, not_null]}
      - name: rider_id
        data_tests:
          - relationships: {arguments: {to: ref('stg_riders'), field: rider_id}}
      - name: status
        data_tests:
          - accepted_values: {arguments: {values: [completed, force_closed, cancelled]}}
  - name: stg_riders
    description: One row for each rider.
    columns:
      - {name: rider_id, data_tests: [unique, not_null]}
      - {name: signup_channel, data_tests: [not_null]}
      - name: plan_code
        data_tests:
          - relationships: {arguments: {to: ref('stg_plans'), field: plan_code}}
  - name: stg_bikes
    columns:
      - name: bike_model
        data_tests:
          - accepted_values: {arguments: {values: [classic, electric, cargo]}}
  - name: stg_damage_reports
    columns:
      - name: severity
        data_tests:
          - accepted_values: {arguments: {values: [1, 2, 3, 4, 5], quote: false}}
