split: test
organization: an oilfield services company
currency: USD
account:
  {name: lease_operator, table: lease_operators, prefix: OP, since: master_agreement_on, categories: {
    operator_size: [independent, major, family_owned], price_book: [standard, preferred, bid]}}
item:
  {name: well_type, table: well_types, since: cataloged_on, categories: {
    trajectory: [horizontal, vertical, deviated], produces: [oil, gas, injection]}}
site:
  {name: field_camp, table: field_camps, prefix: FC-, since: opened_on, categories: {
    play: [shale, tight_sand, carbonate], camp_role: [district, satellite, man_camp]}}
device:
  {name: acquisition_unit, table: acquisition_units, prefix: DAU, software: the job recording software,
    models: [van_rack_2, van_rack_3, skid_portable]}
events:
  - name: cement_job
    table: cement_jobs
    prefix: CJ-
    timestamp: mixing_at
    description: When mixing began
    completion: {name: plug_bumped_at, description: When pumping ended, duration: pumping, typical_minutes: 150}
    valid_statuses: [placed, topped_out]
    pending_status: awaiting_bond_log
    invalid_statuses: [lost_returns, cancelled]
    categories: {casing_string: [surface, intermediate, production, liner], slurry: [neat, lightweight, foamed]}
    flags: {is_two_stage: is pumped in two stages}
    amount: {name: ticket_amount, description: What the operator pays for the job, typical: 28000, kind: charge}
    quantity: {name: centralizer_count, unit: centralizers, typical: 24}
    measurement: {name: slurry_pumped, unit: m3, typical: 48, small_unit: litres, factor: 1000}
    control_table: rig_tour_sheets
    control_system: the rig's tour sheets
  - name: wireline_run
    table: wireline_runs
    prefix: WL
    timestamp: rigged_up_at
    description: When the tool went into the hole
    completion: {name: rigged_down_at, description: When the crew rigged down, duration: run, typical_minutes: 260}
    valid_statuses: [logged, relogged]
    pending_status: depth_query
    invalid_statuses: [misrun, tool_check]
    categories:
      tool_string: [gamma_ray, cement_bond, caliper, production_log]
      conveyance: [gravity, pump_down, tractor]
    flags: {is_under_pressure: is run on a live well}
    amount: {name: run_charge, description: What the operator pays for the run, typical: 9500, kind: charge}
    quantity: {name: pass_count, unit: passes, typical: 3}
    measurement: {name: logged, unit: m, typical: 2600, small_unit: cm, factor: 100}
    control_table: depth_wheel_log
    control_system: the winch's depth wheel
  - name: pressure_test
    table: pressure_tests
    timestamp: pressured_at
    description: When pressure was applied
    valid_statuses: [held, held_on_retest]
    pending_status: chart_unsigned
    invalid_statuses: [leaked, gauge_fault]
    categories: {component: [preventer, casing, wellhead, tubing], test_fluid: [water, brine, nitrogen]}
    flags: {is_regulator_witnessed: is witnessed by the regulator}
    quantity: {name: valves_tested, unit: valves, typical: 9}
    measurement: {name: hold_time, unit: minutes, typical: 30, small_unit: seconds, factor: 60}
    control_table: chart_recorder_log
    control_system: the chart recorder
  - name: skim_oil_sale
    table: skim_oil_sales
    prefix: SK-
    timestamp: gauged_at
    description: When the recovered oil was gauged
    completion: {name: hauled_at, description: When the run ticket was closed, duration: haul, typical_minutes: 400}
    valid_statuses: [sold, sold_at_discount]
    pending_status: awaiting_shakeout
    invalid_statuses: [too_wet, regauged]
    categories: {recovered_from: [produced_water, flowback, tank_bottoms], gravity_band: [light, medium, heavy]}
    flags: {is_sour: contains hydrogen sulfide}
    amount: {name: oil_credit, description: What the operator is credited for the oil, typical: 3100, kind: payout}
    measurement: {name: net_oil, unit: m3, typical: 9, small_unit: litres, factor: 1000}
    control_table: purchaser_run_tickets
    control_system: the crude purchaser
