split: validation
organization: a group of yacht marinas
currency: EUR
account:
  {name: boat_owner, table: boat_owners, prefix: BO, since: registered_on, categories: {
    holder_type: [annual, seasonal, visitor, charter_firm], flag_state: [nl, de, gb, fr, be]}}
item:
  {name: vessel_class, table: vessel_classes, since: tariffed_on, categories: {
    hull: [sailing, motor, catamaran, rib], length_band: [under_10m, from_10m_to_15m, over_15m]}}
site:
  {name: harbour, table: harbours, prefix: HB, since: opened_on, categories: {
    water: [tidal, locked, inland], amenities: [full_service, pontoons_only, boatyard]}}
device:
  {name: handheld, table: handhelds, prefix: DM-, software: the dockmaster app, models: [float_5, float_6, office_pad]}
events:
  - name: berthing
    table: berthings
    timestamp: made_fast_at
    description: When the boat made fast
    completion: {name: cast_off_at, description: When the berth was freed, duration: stay, typical_minutes: 4100}
    valid_statuses: [departed, moved_berth]
    pending_status: unpaid
    invalid_statuses: [no_show, storm_refuge]
    categories: {berth_type: [finger, alongside, swinging_mooring], reserved_by: [radio, app, phone]}
    flags: {is_rafted: is rafted to another boat}
    amount: {name: berthing_fee, description: What the boat owner pays for the berth, typical: 115, kind: charge}
    quantity: {name: nights, unit: nights, typical: 3}
    measurement: {name: shore_power, unit: kwh, typical: 19, small_unit: wh, factor: 1000}
    control_table: pontoon_walk_log
    control_system: the nightly pontoon check
  - name: haul_out
    table: haul_outs
    prefix: HO
    timestamp: slung_at
    description: When the slings went under the hull
    completion: {name: chocked_at, description: When the hoist was free again, duration: lift, typical_minutes: 70}
    valid_statuses: [ashore, held_in_slings]
    pending_status: weight_query
    invalid_statuses: [too_windy, cancelled]
    categories: {lift_reason: [winter_storage, antifouling, survey, repair], support: [cradle, props, trailer]}
    flags: {needs_mast_down: needs the mast unstepped}
    amount: {name: hoist_fee, description: What the boat owner pays for the lift, typical: 340, kind: charge}
    quantity: {name: prop_count, unit: props, typical: 6}
    measurement: {name: lifted, unit: tonnes, typical: 8, small_unit: kg, factor: 1000}
    control_table: load_cell_log
    control_system: the hoist's load cells
  - name: pump_out
    table: pump_outs
    timestamp: connected_at
    description: When the hose was connected
    valid_statuses: [emptied, partly_emptied]
    pending_status: unlogged
    invalid_statuses: [blocked, pump_test]
    categories: {tank: [black_water, grey_water, bilge], service_point: [quay, mobile_cart, workboat]}
    flags: {is_self_service: is self-service}
    quantity: {name: rinse_count, unit: rinses, typical: 3}
    measurement: {name: pumped, unit: litres, typical: 110, small_unit: ml, factor: 1000}
    control_table: holding_tank_log
    control_system: the shore tank's gauge
  - name: berth_sublet
    table: berth_sublets
    prefix: SUB-
    timestamp: released_at
    description: When the owner released the berth
    completion: {name: reclaimed_at, description: When the release ended, duration: absence, typical_minutes: 11000}
    valid_statuses: [let, partly_let]
    pending_status: awaiting_statement
    invalid_statuses: [returned_early, unlet]
    categories: {season: [high, shoulder, low], let_to: [visitor, regatta, charter]}
    flags: {is_long_notice: is announced a month ahead}
    amount: {name: sublet_credit, description: What the boat owner is credited, typical: 95, kind: payout}
    quantity: {name: nights_let, unit: nights, typical: 6}
    control_table: berth_sensor_log
    control_system: the berth sensors
