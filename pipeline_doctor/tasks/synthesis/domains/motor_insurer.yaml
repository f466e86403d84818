split: train
organization: a motor insurer with its own repair centres
currency: GBP
account:
  {name: policyholder, table: policyholders, prefix: PH, since: incepted_on, categories: {
    sales_channel: [aggregator, direct, broker], no_claims_band: [five_plus, two_to_four, under_two]}}
item:
  {name: cover_plan, table: cover_plans, since: filed_on, categories: {
    cover_level: [comprehensive, fire_and_theft, third_party], vehicle_class: [car, van, motorcycle]}}
site:
  {name: repair_centre, table: repair_centres, prefix: RC-, since: approved_on, categories: {
    territory: [south_east, midlands, north, wales], capability: [bodyshop, smart_repair, structural]}}
device: {name: tablet, table: tablets, prefix: TB, software: the assessor app, models: [field_8, field_11, bay_kiosk]}
events:
  - name: damage_claim
    table: damage_claims
    prefix: CLM/
    timestamp: notified_at
    description: When the loss was notified
    completion: {name: closed_at, description: When the file was closed, duration: settlement, typical_minutes: 20000}
    valid_statuses: [settled, cash_in_lieu]
    pending_status: liability_disputed
    invalid_statuses: [repudiated, withdrawn]
    categories: {peril: [collision, vandalism, theft, flood], liability: [fault, non_fault, split]}
    flags: {is_total_loss: is a total loss}
    amount: {name: indemnity, description: What the policyholder is paid, typical: 1900, kind: payout}
    quantity: {name: panels_damaged, unit: panels, typical: 3}
    measurement: {name: labour, unit: hours, typical: 17, small_unit: minutes, factor: 60}
    control_table: bordereau_lines
    control_system: the reinsurance bordereau
  - name: recovery
    table: recoveries
    timestamp: called_at
    description: When the policyholder called
    completion: {name: cleared_at, description: When the truck was cleared, duration: attendance, typical_minutes: 85}
    valid_statuses: [towed, fixed_at_roadside]
    pending_status: awaiting_docket
    invalid_statuses: [stood_down, not_found]
    categories: {truck: [flatbed, spec_lift, service_van], road_type: [urban, motorway, rural]}
    flags: {needs_winch: needs a winch}
    amount: {name: callout_charge, description: What the policyholder pays for the call-out, typical: 110, kind: charge}
    measurement: {name: towed, unit: km, typical: 26, small_unit: m, factor: 1000}
    control_table: truck_tracker_log
    control_system: the trucks' trackers
  - name: courtesy_hire
    table: courtesy_hires
    prefix: CH
    timestamp: handed_over_at
    description: When the keys were handed over
    completion: {name: off_hired_at, description: When the hire was closed, duration: hire, typical_minutes: 10000}
    valid_statuses: [returned, extended]
    pending_status: damage_query
    invalid_statuses: [declined, booked_in_error]
    categories: {car_group: [small, medium, estate, van], gearbox: [manual, automatic, adapted]}
    flags: {has_young_driver: covers a driver under 25}
    amount: {name: upgrade_charge, description: What the policyholder pays for the car, typical: 75, kind: charge}
    quantity: {name: hire_days, unit: days, typical: 7}
    measurement: {name: driven, unit: km, typical: 310, small_unit: m, factor: 1000}
    control_table: key_cabinet_log
    control_system: the key cabinet
  - name: inspection
    table: inspections
    timestamp: inspected_at
    description: When the engineer saw the vehicle
    valid_statuses: [agreed, revised]
    pending_status: second_opinion
    invalid_statuses: [vehicle_absent, superseded]
    categories: {method: [physical, video, photo], outcome: [repairable, borderline, write_off]}
    flags: {has_prior_damage: finds earlier damage}
    amount:
      {name: repair_estimate, description: What the engineer expects the repair to cost, typical: 2300, kind: value}
    quantity: {name: parts_listed, unit: parts, typical: 9}
    control_table: estimating_exports
    control_system: the estimating platform
