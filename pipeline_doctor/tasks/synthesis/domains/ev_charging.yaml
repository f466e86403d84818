split: train
organization: a charging network for electric vehicles
currency: EUR
account:
  {name: driver, table: drivers, prefix: DRV-, since: signed_up_on, categories: {
    driver_type: [private, company_car, taxi, fleet], membership: [ad_hoc, plus, roaming_partner]}}
item:
  {name: price_plan, table: price_plans, since: offered_from, categories: {
    rate_structure: [flat, time_of_use, dynamic], energy_mix: [grid, wind, solar]}}
site:
  {name: station, table: stations, prefix: ST-, since: energised_on, categories: {
    setting: [motorway, retail_park, kerbside, workplace],
    grid_connection: [low_voltage, medium_voltage, battery_buffered]}}
device: {name: charger, table: chargers, prefix: EVSE-, software: the charger firmware, models: [ac22, dc150, hpc350]}
events:
  - name: charging_session
    table: charging_sessions
    timestamp: plugged_in_at
    description: When the cable was locked
    completion: {name: unplugged_at, description: When the cable was released, duration: charging, typical_minutes: 45}
    valid_statuses: [completed, stopped_by_driver]
    pending_status: awaiting_meter_value
    invalid_statuses: [faulted, commissioning_test]
    categories: {connector: [ccs, type2, chademo], authorised_by: [app, rfid, plug_and_charge, bank_card]}
    flags: {is_roaming: is billed through a roaming partner}
    amount: {name: session_cost, description: What the driver pays, typical: 21, kind: charge}
    measurement: {name: energy, unit: kwh, typical: 34, small_unit: wh, factor: 1000}
    control_table: signed_meter_values
    control_system: the calibrated meter
  - name: overstay
    table: overstays
    prefix: OV
    timestamp: began_at
    description: When the grace period ran out
    completion: {name: vacated_at, description: When the bay was vacated, duration: idling, typical_minutes: 35}
    valid_statuses: [enforced, reminder_sent]
    pending_status: contested
    invalid_statuses: [waived, sensor_fault]
    categories: {bay_type: [standard, accessible, trailer], alerted_by: [push, sms, email]}
    flags: {had_queue: keeps another car waiting}
    amount: {name: idle_fee, description: What the driver pays for blocking the bay, typical: 10, kind: charge}
    quantity: {name: billed_blocks, unit: five-minute blocks, typical: 7}
    control_table: bay_sensor_log
    control_system: the ground sensors
  - name: grid_export
    table: grid_exports
    timestamp: dispatched_at
    description: When the car began to feed the grid
    completion: {name: ended_at, description: When the dispatch ended, duration: discharge, typical_minutes: 70}
    valid_statuses: [settled, partly_settled]
    pending_status: awaiting_baseline
    invalid_statuses: [opted_out, failed]
    categories: {grid_service: [peak_shaving, frequency_response, congestion], notice: [day_ahead, intraday, real_time]}
    flags: {is_peak: falls in the evening peak}
    amount: {name: export_reward, description: What the driver earns, typical: 8, kind: payout}
    measurement: {name: exported, unit: kwh, typical: 18, small_unit: wh, factor: 1000}
    control_table: aggregator_statements
    control_system: the flexibility aggregator
  - name: load_curtailment
    table: load_curtailments
    prefix: LC-
    timestamp: curtailed_at
    description: When the power limit was applied
    valid_statuses: [applied, partly_applied]
    pending_status: unacknowledged
    invalid_statuses: [overridden, simulated]
    categories:
      limit_source: [site_capacity, grid_operator, cable_heat]
      profile_kind: [absolute, recurring, relative]
    flags: {is_automatic: is applied automatically}
    quantity: {name: interval_count, unit: intervals, typical: 4}
    measurement: {name: deferred, unit: kwh, typical: 9, small_unit: wh, factor: 1000}
    control_table: site_controller_log
    control_system: the site controller
