split: train
organization: a regional parcel carrier
currency: EUR
account:
  {name: shipper, table: shippers, prefix: SH-, since: signed_on, categories: {
    segment: [small_business, marketplace, enterprise, consumer], contract_tier: [standard, silver, gold]}}
item:
  {name: service, table: services, since: launched_on, categories: {
    speed: [economy, next_day, same_day], product_line: [domestic, cross_border, freight, lockers]}}
site:
  {name: depot, table: depots, prefix: DP, since: opened_on, categories: {
    region: [north, south, east, west], depot_type: [hub, urban, rural]}}
device: {name: scanner, table: scanners, prefix: SC-, software: the scanner firmware, models: [hx200, hx300, ring_r5]}
events:
  - name: shipment
    table: shipments
    prefix: SHP-
    timestamp: collected_at
    description: When the driver collected it
    completion: {name: delivered_at, description: When it was delivered, duration: transit, typical_minutes: 2200}
    valid_statuses: [delivered, left_with_neighbour]
    pending_status: disputed
    invalid_statuses: [cancelled, label_voided]
    categories: {packaging: [box, envelope, tube, pallet], booking_channel: [api, portal, counter]}
    flags: {is_fragile: is marked fragile, needs_signature: needs a signature}
    amount: {name: freight_charge, description: What the shipper is charged, typical: 24, kind: charge}
    quantity: {name: piece_count, unit: pieces, typical: 3}
    measurement: {name: weight, unit: kg, typical: 8, small_unit: g, factor: 1000}
    control_table: sorter_log
    control_system: the automatic sorter
  - name: pickup
    table: pickups
    timestamp: requested_at
    description: When the shipper asked for it
    completion: {name: arrived_at, description: When the van arrived, duration: response, typical_minutes: 150}
    valid_statuses: [collected, partly_collected]
    pending_status: unconfirmed
    invalid_statuses: [cancelled, nobody_home]
    categories: {vehicle: [van, cargo_bike, truck], pickup_type: [scheduled, on_demand, returns]}
    flags: {needs_tail_lift: needs a tail lift}
    amount: {name: pickup_fee, description: What the shipper is charged for the visit, typical: 15, kind: charge}
    quantity: {name: parcel_count, unit: parcels, typical: 12}
    measurement: {name: distance, unit: km, typical: 14, small_unit: m, factor: 1000}
    control_table: driver_manifests
    control_system: the drivers' signed manifests
  - name: claim
    table: claims
    prefix: CL
    timestamp: filed_at
    description: When the shipper filed it
    completion: {name: decided_at, description: When it was decided, duration: handling, typical_minutes: 9000}
    valid_statuses: [paid, approved]
    pending_status: under_appeal
    invalid_statuses: [rejected, withdrawn]
    categories: {reason: [damaged, lost, late, misdelivered], filed_via: [portal, phone, email]}
    flags: {is_insured: is covered by extra insurance}
    amount: {name: compensation, description: What the shipper is paid, typical: 90, kind: payout}
    quantity: {name: item_count, unit: items, typical: 3}
    control_table: insurer_register
    control_system: the insurer
  - name: sort_run
    table: sort_runs
    timestamp: started_at
    description: When the cage went onto the belt
    completion: {name: finished_at, description: When the cage was empty, duration: sorting, typical_minutes: 25}
    valid_statuses: [finished, finished_by_hand]
    pending_status: awaiting_recount
    invalid_statuses: [aborted, test_run]
    categories: {belt: [main, smalls, oversize], direction: [outbound, inbound, transfer]}
    flags: {had_jam: had a belt jam}
    quantity: {name: parcels_sorted, unit: parcels, typical: 45}
    measurement: {name: load, unit: kg, typical: 180, small_unit: g, factor: 1000}
    control_table: belt_counter_log
    control_system: the belt's own counter
