split: train
organization: a regional food bank
currency: USD
account:
  {name: agency, table: agencies, prefix: AG, since: partnered_on, categories: {
    program: [pantry, soup_kitchen, shelter, school], affiliation: [faith_based, community, municipal]}}
item:
  {name: food_line, table: food_lines, since: first_stocked_on, categories: {
    food_group: [produce, canned, dairy, protein, grains], supply_source: [donated, federal, purchased]}}
site:
  {name: warehouse, table: warehouses, prefix: WH, since: opened_on, categories: {
    county: [lake, marion, clay, union], storage: [dry, cooler, freezer, mixed]}}
device: {name: handheld, table: handhelds, software: the inventory app, models: [scan_20, scan_30, forklift_mount]}
events:
  - name: agency_order
    table: agency_orders
    prefix: AO-
    timestamp: ordered_at
    description: When the agency ordered
    completion: {name: closed_at, description: When the dock closed it, duration: fulfillment, typical_minutes: 2900}
    valid_statuses: [picked_up, delivered]
    pending_status: short_pick_review
    invalid_statuses: [no_show, cancelled]
    categories: {order_cycle: [weekly, monthly, emergency], ordered_via: [portal, phone, standing_order]}
    flags: {needs_reefer: needs a refrigerated truck}
    amount: {name: handling_fee, description: What the agency pays toward handling, typical: 64, kind: charge}
    quantity: {name: case_count, unit: cases, typical: 42}
    measurement: {name: shipped, unit: kg, typical: 480, small_unit: g, factor: 1000}
    control_table: dock_scale_log
    control_system: the dock scale
  - name: retail_rescue
    table: retail_rescues
    timestamp: collected_at
    description: When the agency collected from the store
    valid_statuses: [receipted, partly_usable]
    pending_status: unweighed
    invalid_statuses: [spoiled, reported_twice]
    categories: {donor_type: [grocer, wholesaler, bakery, farm], transport: [car, van, box_truck]}
    flags: {is_near_date: is close to its date}
    amount: {name: fair_value, description: What the food is worth, typical: 410, kind: value}
    quantity: {name: crate_count, unit: crates, typical: 12}
    measurement: {name: rescued, unit: kg, typical: 115, small_unit: g, factor: 1000}
    control_table: donor_scan_outs
    control_system: the donors' stock systems
  - name: distribution
    table: distributions
    prefix: MD
    timestamp: opened_at
    description: When the line opened
    completion: {name: ended_at, description: When the line closed, duration: serving, typical_minutes: 150}
    valid_statuses: [held, ran_out]
    pending_status: tally_missing
    invalid_statuses: [weathered_out, cancelled]
    categories: {format: [drive_through, walk_up, home_delivery], audience: [general, seniors, children]}
    flags: {has_interpreter: has an interpreter}
    quantity: {name: households_served, unit: households, typical: 58}
    measurement: {name: distributed, unit: kg, typical: 900, small_unit: g, factor: 1000}
    control_table: sign_in_sheets
    control_system: the sign-in sheets
  - name: purchase_grant
    table: purchase_grants
    prefix: PG-
    timestamp: applied_at
    description: When the agency applied
    completion: {name: decided_at, description: When the committee decided, duration: review, typical_minutes: 10000}
    valid_statuses: [awarded, partly_awarded]
    pending_status: awaiting_receipts
    invalid_statuses: [declined, withdrawn]
    categories: {fund: [unrestricted, holiday, disaster_relief], disbursed_as: [account_credit, check, ach]}
    flags: {is_rural: serves a rural area}
    amount: {name: grant_amount, description: What the agency receives, typical: 750, kind: payout}
    quantity: {name: weeks_covered, unit: weeks, typical: 8}
    control_table: fund_ledger
    control_system: the accounting system
