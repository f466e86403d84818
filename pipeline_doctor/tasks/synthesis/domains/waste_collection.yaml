split: validation
organization: a commercial waste collector
currency: GBP
account:
  {name: producer, table: producers, prefix: WP, since: contracted_on, categories: {
    premises_type: [restaurant, office, shop, surgery], agreement: [scheduled, pay_per_lift, national_account]}}
item:
  {name: waste_stream, table: waste_streams, since: permitted_on, categories: {
    material: [general, mixed_recycling, cardboard, glass, food],
    treatment: [energy_recovery, recycling, digestion, landfill]}}
site:
  {name: transfer_station, table: transfer_stations, prefix: TS, since: licensed_on, categories: {
    licence_class: [standard, hazardous, exempt], district: [city_centre, docklands, outer_ring]}}
device:
  {name: cab_terminal, table: cab_terminals, prefix: CAB-, software: the in-cab software, models: [cab_7, cab_10,
    yard_handheld]}
events:
  - name: bin_lift
    table: bin_lifts
    timestamp: lifted_at
    description: When the bins were lifted
    valid_statuses: [emptied, emptied_by_hand]
    pending_status: chip_unread
    invalid_statuses: [not_presented, blocked_access]
    categories: {bin_size: [large, medium, wheelie], round: [morning, afternoon, night]}
    flags: {is_overfilled: is overfilled}
    amount: {name: lift_charge, description: What the producer pays for the lift, typical: 19, kind: charge}
    quantity: {name: bin_count, unit: bins, typical: 3}
    measurement: {name: net_weight, unit: kg, typical: 85, small_unit: g, factor: 1000}
    control_table: lifter_weigh_log
    control_system: the weighing bin lifter
  - name: skip_exchange
    table: skip_exchanges
    prefix: SK
    timestamp: ordered_at
    description: When the producer ordered it
    completion:
      {name: closed_at, description: When the driver closed the job, duration: response, typical_minutes: 1500}
    valid_statuses: [exchanged, removed]
    pending_status: ticket_missing
    invalid_statuses: [wasted_journey, cancelled]
    categories: {skip_type: [open, enclosed, roll_on, compactor], placed_on: [private_land, highway, loading_bay]}
    flags: {needs_permit: needs a highway permit}
    amount: {name: exchange_charge, description: What the producer pays for the exchange, typical: 260, kind: charge}
    quantity: {name: days_on_site, unit: days, typical: 12}
    measurement: {name: tipped, unit: tonnes, typical: 4, small_unit: kg, factor: 1000}
    control_table: weighbridge_tickets
    control_system: the weighbridge
  - name: bale_purchase
    table: bale_purchases
    prefix: BP-
    timestamp: received_at
    description: When the bales arrived
    completion: {name: graded_at, description: When they were graded, duration: grading, typical_minutes: 240}
    valid_statuses: [accepted, downgraded]
    pending_status: moisture_test
    invalid_statuses: [rejected, reweighed]
    categories: {bale_size: [mill, half, mini], binding: [wire, strap, twine]}
    flags: {is_self_delivered: is delivered by the producer}
    amount: {name: material_rebate, description: What the producer is paid for the material, typical: 150, kind: payout}
    quantity: {name: bale_count, unit: bales, typical: 6}
    measurement: {name: baled, unit: kg, typical: 2100, small_unit: g, factor: 1000}
    control_table: reprocessor_receipts
    control_system: the reprocessor
  - name: load_audit
    table: load_audits
    timestamp: tipped_at
    description: When the load was tipped for inspection
    completion: {name: sorted_at, description: When the hand sort ended, duration: audit, typical_minutes: 45}
    valid_statuses: [passed, contaminated]
    pending_status: photos_pending
    invalid_statuses: [mixed_loads, abandoned]
    categories: {contaminant: [food, film, textiles, batteries], selected_by: [random, camera, driver]}
    flags: {needs_warning: leads to a warning letter}
    quantity: {name: bags_opened, unit: bags, typical: 14}
    measurement: {name: rejects, unit: kg, typical: 26, small_unit: g, factor: 1000}
    control_table: picking_line_log
    control_system: the picking line
