split: validation
organization: an underground copper mine
currency: AUD
account:
  {name: contractor, table: contractors, prefix: CT, since: mobilised_on, categories: {
    scope: [development, production, ground_support], contract_form: [schedule_of_rates, alliance, cost_plus]}}
item:
  {name: rock_type, table: rock_types, since: logged_on, categories: {
    ore_class: [sulphide, oxide, low_grade, waste], ground_condition: [competent, fractured, squeezing]}}
site:
  {name: mine_level, table: mine_levels, prefix: LV, since: broken_through_on, categories: {
    orebody: [main, north_lode, deeps], mining_method: [open_stoping, sublevel_cave, cut_and_fill]}}
device:
  {name: cab_tablet, table: cab_tablets, prefix: UG-, software: the fleet management client, models: [rugged_8,
    rugged_10, cap_lamp_link]}
events:
  - name: haul_cycle
    table: haul_cycles
    timestamp: loaded_at
    description: When the truck was loaded
    completion: {name: tipped_at, description: When the truck tipped, duration: haul, typical_minutes: 38}
    valid_statuses: [tipped, rehandled]
    pending_status: destination_query
    invalid_statuses: [misrouted, empty_run]
    categories: {tip_point: [crusher, ore_pass, stockpile, waste_dump], crew: [day, night, relief]}
    flags: {has_oversize: carries oversize rock}
    amount: {name: haulage_payment, description: What the contractor is paid for the load, typical: 310, kind: payout}
    quantity: {name: bucket_count, unit: buckets, typical: 4}
    measurement: {name: payload, unit: tonnes, typical: 52, small_unit: kg, factor: 1000}
    control_table: portal_weighbridge_log
    control_system: the weighbridge at the portal
  - name: drill_round
    table: drill_rounds
    prefix: DR
    timestamp: collared_at
    description: When the first hole was collared
    completion: {name: finished_at, description: When the rig pulled back, duration: drilling, typical_minutes: 190}
    valid_statuses: [drilled, redrilled]
    pending_status: awaiting_survey
    invalid_statuses: [abandoned, off_line]
    categories: {heading: [decline, ore_drive, crosscut], rig: [twin_boom, long_hole, bolter]}
    flags: {hit_water: strikes water}
    amount:
      {name: drilling_payment, description: What the contractor is paid for the round, typical: 4200, kind: payout}
    quantity: {name: hole_count, unit: holes, typical: 56}
    measurement: {name: drilled, unit: m, typical: 230, small_unit: cm, factor: 100}
    control_table: rig_data_log
    control_system: the drill rig's own logger
  - name: stores_issue
    table: stores_issues
    prefix: SI-
    timestamp: issued_at
    description: When the storeman issued it
    valid_statuses: [issued, part_issued]
    pending_status: unsigned
    invalid_statuses: [returned, wrong_cost_code]
    categories: {consumable: [rock_bolts, mesh, drill_bits, resin], requested_by: [shift_boss, operator, planner]}
    flags: {is_urgent: is needed to restart work}
    amount:
      {name: back_charge, description: What the contractor is charged for the materials, typical: 780, kind: charge}
    quantity: {name: pack_count, unit: packs, typical: 10}
    measurement: {name: issued, unit: kg, typical: 340, small_unit: g, factor: 1000}
    control_table: cage_manifests
    control_system: the shaft's cage manifests
  - name: dewatering_run
    table: dewatering_runs
    timestamp: started_at
    description: When the pump was started
    completion: {name: stopped_at, description: When the pump was stopped, duration: pumping, typical_minutes: 260}
    valid_statuses: [pumped, tripped]
    pending_status: meter_query
    invalid_statuses: [ran_dry, test_run]
    categories: {pump_type: [submersible, helical_rotor, centrifugal], water_source: [groundwater, drilling, backfill]}
    flags: {is_silty: pumps silty water}
    quantity: {name: sump_count, unit: sumps, typical: 3}
    measurement: {name: pumped, unit: m3, typical: 85, small_unit: litres, factor: 1000}
    control_table: rising_main_log
    control_system: the flow meter on the rising main
