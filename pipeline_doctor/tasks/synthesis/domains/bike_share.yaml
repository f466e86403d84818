split: train
organization: a city bike-share scheme
currency: CAD
account:
  {name: rider, table: riders, since: joined_on, categories: {
    pass_type: [annual, monthly, casual, reduced_fare], signup_source: [app, employer, transit_card]}}
item:
  {name: bike_model, table: bike_models, prefix: BM, since: introduced_on, categories: {
    drivetrain: [classic, electric, cargo], frame: [step_through, standard, adaptive]}}
site:
  {name: station, table: stations, since: installed_on, categories: {
    neighbourhood: [downtown, university, waterfront, uptown], power_source: [solar, grid, battery_swap]}}
device:
  {name: dock_controller, table: dock_controllers, prefix: DC-, software: the dock firmware, models: [dock_v2,
    dock_v3, lite_post]}
events:
  - name: trip
    table: trips
    timestamp: unlocked_at
    description: When the bike was unlocked
    completion: {name: docked_at, description: When the trip was closed, duration: ride, typical_minutes: 22}
    valid_statuses: [docked, closed_by_support]
    pending_status: dock_unconfirmed
    invalid_statuses: [false_start, staff_move]
    categories: {unlock_method: [qr_code, key_fob, ride_code], trip_shape: [one_way, round_trip, multi_stop]}
    flags: {ends_off_station: ends outside a station}
    amount: {name: fare, description: What the rider pays, typical: 8, kind: charge}
    measurement: {name: distance, unit: km, typical: 5, small_unit: m, factor: 1000}
    control_table: gps_traces
    control_system: the bikes' GPS units
  - name: group_booking
    table: group_bookings
    prefix: GB-
    timestamp: starts_at
    description: When the bikes were held
    completion: {name: released_at, description: When the hold was released, duration: rental, typical_minutes: 200}
    valid_statuses: [ridden, partly_used]
    pending_status: deposit_pending
    invalid_statuses: [no_show, rained_out]
    categories: {occasion: [sightseeing, corporate, school], booked_through: [web, phone, tour_operator]}
    flags: {includes_helmets: includes helmets}
    amount: {name: booking_total, description: What the rider pays for the group, typical: 130, kind: charge}
    quantity: {name: bike_count, unit: bikes, typical: 8}
    measurement: {name: ridden, unit: km, typical: 90, small_unit: m, factor: 1000}
    control_table: card_captures
    control_system: the payment processor
  - name: rebalancing_run
    table: rebalancing_runs
    prefix: RB
    timestamp: began_at
    description: When the rider took the first bike
    completion: {name: ended_at, description: When the last bike was docked, duration: rebalancing, typical_minutes: 50}
    valid_statuses: [credited, bonus_credited]
    pending_status: under_review
    invalid_statuses: [expired, self_dealing]
    categories: {station_need: [empty, full, charging], rush_period: [morning, evening, off_peak]}
    flags: {is_uphill: goes uphill}
    amount: {name: ride_credit, description: What the rider earns, typical: 9, kind: payout}
    quantity: {name: bikes_moved, unit: bikes, typical: 4}
    measurement: {name: moved, unit: km, typical: 6, small_unit: m, factor: 1000}
    control_table: occupancy_feed
    control_system: the station occupancy feed
  - name: fault_report
    table: fault_reports
    timestamp: reported_at
    description: When the rider pressed the repair button
    completion: {name: triaged_at, description: When a mechanic looked at it, duration: triage, typical_minutes: 600}
    valid_statuses: [repaired, sent_to_workshop]
    pending_status: awaiting_parts
    invalid_statuses: [no_fault_found, duplicate]
    categories: {component: [brakes, tire, chain, battery, saddle], fixed_by: [field_crew, workshop, contractor]}
    flags: {is_safety_issue: concerns safety}
    quantity: {name: parts_used, unit: parts, typical: 3}
    measurement: {name: wrench_time, unit: minutes, typical: 28, small_unit: seconds, factor: 60}
    control_table: workshop_cards
    control_system: the workshop
