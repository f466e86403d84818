models:
  - name: fct_trips
    description: One row for each billable trip.
    columns:
      - {name: trip_id, data_tests: [unique, not_null]}
      - {name: paid_cents, data_tests: [not_null]}
      - name: rider_id
        data_tests:
          - relationships: {arguments: {to: ref('dim_riders'), field: rider_id}}
  - name: dim_riders
    description: One row for each rider who is not staff, including those with no trips.
    columns:
      - {name: rider_id, data_tests: [unique, not_null]}
      - {name: total_minutes, data_tests: [not_null]}
  - name: fct_invoices
    description: One row for each rider and month with a billable trip.
  - name: rpt_monthly_revenue
    description: Amounts billed and paid in each month, in euros.
    columns:
      - {name: trip_month, description: The first day of the month., data_tests: [unique, not_null]}
      - {name: billed, description: Fares and monthly fees.}
      - {name: billed_to_date, description: The running total of billed.}
  - name: rpt_open_balances
    description: Riders who owe more than 10 euros, by plan.
  - name: rpt_payment_methods
    description: Net payments for billable trips, by month and method.
  - name: rpt_top_routes
    description: The three most common destinations from each district.
  - name: rpt_station_balance
    description: Arrivals less departures, by district and station size.
  - name: rpt_bike_wear
    description: Use and damage, by bike model. Cosmetic damage is left out.
  - name: rpt_rider_segments
    description: Riders by signup channel and number of trips.
    columns:
      - name: segment
        data_tests:
          - accepted_values: {arguments: {values: [frequent, occasional, inactive]}}
  - name: rpt_retention
    description: How soon riders return, by plan.
