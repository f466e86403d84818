split: test
organization: a harbour fish auction
currency: EUR
account:
  {name: vessel, table: vessels, prefix: FV-, since: registered_on, categories: {
    gear: [beam_trawl, gillnet, longline, pots, seine], fleet_segment: [inshore, offshore, distant_water]}}
item:
  {name: species_grade, table: species_grades, since: listed_on, categories: {
    species_group: [flatfish, roundfish, shellfish, pelagic], size_class: [medium, large, small]}}
site:
  {name: port, table: ports, prefix: PRT, since: designated_on, categories: {
    sea_area: [north_sea, channel, biscay], hall: [chilled_hall, quayside, remote_clock]}}
device:
  {name: quay_terminal, table: quay_terminals, prefix: QT, software: the quayside software, models: [wet_10, wet_12,
    forklift_7]}
events:
  - name: landing
    table: landings
    prefix: LND
    timestamp: berthed_at
    description: When the vessel came alongside
    completion: {name: discharged_at, description: When the hold was closed, duration: discharge, typical_minutes: 140}
    valid_statuses: [declared, amended]
    pending_status: inspection_hold
    invalid_statuses: [seized, duplicate_declaration]
    categories: {presentation: [gutted, whole, live, tails], stowage: [boxed_on_ice, bulk, tanks]}
    flags: {is_night_landing: is made at night}
    amount: {name: landing_dues, description: What the vessel pays the harbour, typical: 170, kind: charge}
    quantity: {name: box_count, unit: boxes, typical: 58}
    measurement: {name: landed, unit: kg, typical: 2100, small_unit: g, factor: 1000}
    control_table: electronic_logbooks
    control_system: the fisheries authority
  - name: lot_sale
    table: lot_sales
    timestamp: knocked_down_at
    description: When the clock was stopped
    valid_statuses: [sold, sold_after_clock]
    pending_status: buyer_complaint
    invalid_statuses: [withdrawn, clock_error]
    categories: {freshness: [extra, grade_a, grade_b], buyer_type: [wholesaler, processor, fishmonger, exporter]}
    flags: {is_remote_bid: goes to a remote bidder}
    amount: {name: proceeds, description: What the vessel is paid for the lot, typical: 720, kind: payout}
    quantity: {name: boxes_sold, unit: boxes, typical: 5}
    measurement: {name: lot_weight, unit: kg, typical: 160, small_unit: g, factor: 1000}
    control_table: sales_notes
    control_system: the buyers' sales notes
  - name: grading_run
    table: grading_runs
    prefix: GR-
    timestamp: tipped_at
    description: When the catch was tipped onto the grader
    completion: {name: boxed_at, description: When the last box was tagged, duration: grading, typical_minutes: 50}
    valid_statuses: [graded, regraded]
    pending_status: weight_query
    invalid_statuses: [breakdown, test_weights]
    categories: {grading_method: [machine, hand, vision], icing: [top_iced, slurry, dry]}
    flags: {has_undersize: contains undersized fish}
    amount: {name: grading_fee, description: What the vessel pays for grading, typical: 95, kind: charge}
    quantity: {name: bins_tipped, unit: bins, typical: 7}
    measurement: {name: graded, unit: kg, typical: 850, small_unit: g, factor: 1000}
    control_table: flow_scale_log
    control_system: the flow scale
  - name: ice_loading
    table: ice_loadings
    timestamp: chute_opened_at
    description: When the chute was opened
    completion: {name: chute_closed_at, description: When the chute was closed, duration: loading, typical_minutes: 20}
    valid_statuses: [loaded, topped_up]
    pending_status: unsigned
    invalid_statuses: [chute_blocked, cancelled]
    categories: {ice_type: [flake, slurry, tube], loaded_by: [chute, tub, blower]}
    flags: {is_for_long_trip: is for a trip of over a week}
    quantity: {name: tub_count, unit: tubs, typical: 9}
    measurement: {name: ice, unit: tonnes, typical: 4, small_unit: kg, factor: 1000}
    control_table: ice_plant_log
    control_system: the ice plant
