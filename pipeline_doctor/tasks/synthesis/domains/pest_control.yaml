split: validation
organization: a pest control company
currency: USD
account:
  {name: customer, table: customers, since: signed_on, categories: {
    property_type: [home, restaurant, food_plant, apartments], agreement: [quarterly, monthly, one_time]}}
item:
  {name: pest_program, table: pest_programs, prefix: PP, since: registered_on, categories: {
    target_pest: [rodents, cockroaches, termites, bed_bugs, ants], approach: [baiting, spraying, exclusion, heat]}}
site:
  {name: branch, table: branches, prefix: BR-, since: licensed_on, categories: {
    climate: [humid, arid, temperate], operated_as: [company, franchise, acquired]}}
device:
  {name: handheld, table: handhelds, prefix: HH, software: the technician app, models: [route_5, route_6, scan_sled]}
events:
  - name: treatment
    table: treatments
    timestamp: arrived_at
    description: When the technician arrived
    completion: {name: left_at, description: When the technician left, duration: on_site, typical_minutes: 45}
    valid_statuses: [treated, partly_treated]
    pending_status: label_review
    invalid_statuses: [locked_out, rescheduled]
    categories: {treated_area: [perimeter, kitchen, attic, crawl_space], formulation: [gel, liquid, dust, granule]}
    flags: {has_pets: is at a property with pets}
    amount: {name: service_price, description: What the customer pays for the treatment, typical: 135, kind: charge}
    quantity: {name: rooms_treated, unit: rooms, typical: 5}
    measurement: {name: applied, unit: litres, typical: 6, small_unit: ml, factor: 1000}
    control_table: chemical_usage_log
    control_system: the chemical store
  - name: station_check
    table: station_checks
    timestamp: scanned_at
    description: When the first bait station was scanned
    valid_statuses: [serviced, replaced]
    pending_status: unsynced
    invalid_statuses: [inaccessible, duplicate_scan]
    categories: {activity: [no_activity, light, heavy], station_type: [exterior_bait, snap_trap, glue_board]}
    flags: {is_audit_visit: is made for a food safety audit}
    quantity: {name: stations_checked, unit: stations, typical: 22}
    measurement: {name: bait_used, unit: g, typical: 240, small_unit: mg, factor: 1000}
    control_table: trap_sensor_log
    control_system: the remote trap sensors
  - name: fumigation
    table: fumigations
    prefix: FUM-
    timestamp: sealed_at
    description: When the structure was sealed
    completion:
      {name: cleared_at, description: When the site was handed back, duration: exposure, typical_minutes: 2900}
    valid_statuses: [cleared, re_aerated]
    pending_status: awaiting_readings
    invalid_statuses: [tarp_failure, cancelled]
    categories: {enclosure: [tent, chamber, container], structure: [wood_frame, masonry, commodity_stack]}
    flags: {needs_guard: needs an overnight guard}
    amount:
      {name: fumigation_price, description: What the customer pays for the fumigation, typical: 2400, kind: charge}
    quantity: {name: tarp_count, unit: tarps, typical: 9}
    measurement: {name: fumigant, unit: kg, typical: 14, small_unit: g, factor: 1000}
    control_table: cylinder_weights
    control_system: the cylinder scale
  - name: warranty_claim
    table: warranty_claims
    prefix: WC
    timestamp: reported_at
    description: When the customer reported the pests' return
    completion: {name: decided_at, description: When the inspector decided, duration: inspection, typical_minutes: 5800}
    valid_statuses: [refunded, repair_funded]
    pending_status: second_inspection
    invalid_statuses: [denied, lapsed]
    categories: {evidence: [live_insects, droppings, damage], warranty: [retreat_only, repair, money_back]}
    flags: {is_structural: involves structural damage}
    amount: {name: claim_payment, description: What the customer is paid, typical: 320, kind: payout}
    quantity: {name: areas_affected, unit: areas, typical: 3}
    control_table: underwriter_register
    control_system: the warranty underwriter
