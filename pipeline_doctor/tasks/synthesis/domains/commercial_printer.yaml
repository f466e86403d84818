split: train
organization: a commercial printer
currency: GBP
account:
  {name: client, table: clients, since: account_opened_on, categories: {
    client_type: [agency, publisher, trade, direct], payment_terms: [thirty_days, pro_forma, sixty_days]}}
item:
  {name: paper_stock, table: paper_stocks, prefix: PS, since: stocked_from, categories: {
    finish: [silk, gloss, uncoated, kraft], sourcing: [certified, recycled, virgin]}}
site:
  {name: plant, table: plants, prefix: PL, since: opened_on, categories: {
    plant_type: [litho, digital, wide_format], shift_pattern: [double_day, continental, days_only]}}
device:
  {name: console, table: consoles, prefix: CN-, software: the job-tracking software, models: [desk_s, desk_x, touch_24]}
events:
  - name: press_run
    table: press_runs
    prefix: PR
    timestamp: made_ready_at
    description: When make-ready began
    completion:
      {name: lifted_at, description: When the last sheet was lifted, duration: press_time, typical_minutes: 130}
    valid_statuses: [passed, passed_on_press]
    pending_status: colour_query
    invalid_statuses: [spoiled, cancelled]
    categories: {inks: [four_colour, mono, spot_colour], imposition: [sheetwise, work_and_turn, perfected]}
    flags: {is_varnished: is varnished}
    amount: {name: print_charge, description: What the client pays for printing, typical: 640, kind: charge}
    quantity: {name: plate_count, unit: plates, typical: 8}
    measurement: {name: paper, unit: kg, typical: 210, small_unit: g, factor: 1000}
    control_table: impression_counts
    control_system: the press counter
  - name: proof
    table: proofs
    timestamp: output_at
    description: When it was output
    completion: {name: answered_at, description: When the client answered, duration: approval, typical_minutes: 1500}
    valid_statuses: [approved, approved_with_marks]
    pending_status: with_client
    invalid_statuses: [superseded, output_fault]
    categories: {proof_type: [contract, imposition, wet], sent_by: [courier, post, collected]}
    flags: {is_colour_managed: is colour-managed}
    amount: {name: proof_fee, description: What the client pays for the proof, typical: 35, kind: charge}
    quantity: {name: page_count, unit: pages, typical: 16}
    control_table: rip_log
    control_system: the raster image processor
  - name: finishing_job
    table: finishing_jobs
    prefix: FN
    timestamp: started_at
    description: When the first section was fed
    completion: {name: packed_at, description: When the last box was packed, duration: finishing, typical_minutes: 160}
    valid_statuses: [packed, packed_short]
    pending_status: count_query
    invalid_statuses: [spoiled, outsourced]
    categories: {binding: [saddle_stitch, perfect, wire, folded], lamination: [unlaminated, matt, gloss]}
    flags: {needs_hand_work: needs hand work}
    amount: {name: finishing_charge, description: What the client pays for finishing, typical: 280, kind: charge}
    quantity: {name: box_count, unit: boxes, typical: 22}
    measurement: {name: packed, unit: kg, typical: 190, small_unit: g, factor: 1000}
    control_table: dispatch_notes
    control_system: the dispatch bay
  - name: spoilage_entry
    table: spoilage_entries
    timestamp: binned_at
    description: When the sheets were binned
    valid_statuses: [confirmed, estimated]
    pending_status: unweighed
    invalid_statuses: [recovered, double_entry]
    categories:
      spoilage_cause: [make_ready, registration, hickeys, creasing]
      disposal: [baled, reused, general_waste]
    flags: {is_client_error: follows an error in the client's artwork}
    amount: {name: paper_cost, description: What the spoiled paper cost, typical: 42, kind: value}
    measurement: {name: spoiled, unit: kg, typical: 30, small_unit: g, factor: 1000}
    control_table: baler_log
    control_system: the waste baler
