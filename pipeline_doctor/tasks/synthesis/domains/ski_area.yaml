split: validation
organization: a mountain ski area
currency: CHF
account:
  {name: skier, table: skiers, since: registered_on, categories: {
    age_class: [adult, child, youth, senior], origin: [day_tripper, local, overnight]}}
item:
  {name: pass_type, table: pass_types, prefix: PT, since: on_sale_from, categories: {
    validity: [day, multi_day, season, half_day], coverage: [whole_area, beginner, linked_valleys]}}
site:
  {name: base_station, table: base_stations, prefix: BS, since: built_on, categories: {
    main_lift: [gondola, chairlift, funicular], aspect: [north, south, glacier]}}
device:
  {name: card_reader, table: card_readers, prefix: RD-, software: the access control firmware, models: [gate_g4,
    gate_g5, desk_d2]}
events:
  - name: ski_day
    table: ski_days
    timestamp: first_scan_at
    description: When the skier first passed a gate
    completion:
      {name: last_scan_at, description: When the skier last passed a gate, duration: skiing, typical_minutes: 320}
    valid_statuses: [counted, merged]
    pending_status: photo_mismatch
    invalid_statuses: [blocked_card, staff_card]
    categories: {media: [keycard, phone, wristband], snow: [packed, powder, spring, icy]}
    flags: {uses_fast_lane: uses the fast lane}
    quantity: {name: lift_rides, unit: lift rides, typical: 14}
    measurement: {name: vertical, unit: km, typical: 6, small_unit: m, factor: 1000}
    control_table: gate_camera_log
    control_system: the gate cameras
  - name: lesson
    table: lessons
    prefix: LS
    timestamp: met_at
    description: When the instructor met the skier
    completion: {name: ended_at, description: When the lesson was closed, duration: lesson, typical_minutes: 150}
    valid_statuses: [taught, shortened]
    pending_status: unconfirmed
    invalid_statuses: [no_show, lifts_closed]
    categories: {discipline: [alpine, snowboard, telemark, freeride], ability: [beginner, intermediate, advanced]}
    flags: {is_private: is private}
    amount: {name: lesson_fee, description: What the skier pays for the lesson, typical: 140, kind: charge}
    quantity: {name: run_count, unit: runs, typical: 7}
    measurement: {name: descended, unit: km, typical: 12, small_unit: m, factor: 1000}
    control_table: instructor_sheets
    control_system: the ski school
  - name: ski_service
    table: ski_services
    prefix: SV-
    timestamp: dropped_off_at
    description: When the skis were dropped off
    completion: {name: racked_at, description: When the ticket was closed, duration: workshop, typical_minutes: 600}
    valid_statuses: [collected, delivered]
    pending_status: awaiting_binding_test
    invalid_statuses: [beyond_repair, cancelled]
    categories: {tune: [wax, edge_and_wax, stone_grind], equipment: [piste_skis, snowboard, touring_skis]}
    flags: {is_overnight: is done overnight}
    amount: {name: service_price, description: What the skier pays for the service, typical: 55, kind: charge}
    quantity: {name: machine_passes, unit: passes, typical: 4}
    measurement: {name: wax, unit: g, typical: 30, small_unit: mg, factor: 1000}
    control_table: tuning_robot_log
    control_system: the tuning machine
  - name: closure_refund
    table: closure_refunds
    timestamp: claimed_at
    description: When the skier claimed it
    valid_statuses: [refunded, voucher_issued]
    pending_status: awaiting_bulletin
    invalid_statuses: [refused, duplicate]
    categories:
      closure_cause: [wind, avalanche_risk, breakdown, lack_of_snow]
      claimed_through: [ticket_office, web, app]
    flags: {has_pass_insurance: is covered by pass insurance}
    amount: {name: refund, description: What the skier gets back, typical: 48, kind: payout}
    quantity: {name: lifts_closed, unit: lifts, typical: 8}
    measurement: {name: closed, unit: hours, typical: 5, small_unit: minutes, factor: 60}
    control_table: lift_operations_log
    control_system: the lift control room
