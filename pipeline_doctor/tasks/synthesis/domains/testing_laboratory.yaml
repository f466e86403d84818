split: train
organization: an environmental testing laboratory
currency: EUR
account:
  {name: client, table: clients, prefix: CL-, since: contracted_on, categories: {
    client_sector: [consultancy, municipality, industry, developer], reporting_format: [pdf, portal, data_feed]}}
item:
  {name: test_method, table: test_methods, prefix: TM, since: validated_on, categories: {
    analyte_group: [metals, hydrocarbons, nutrients, pesticides, pfas],
    accreditation: [accredited, in_house, screening]}}
site:
  {name: laboratory, table: laboratories, since: accredited_on, categories: {
    lab_role: [central, regional, mobile], country: [nl, be, de, dk]}}
device:
  {name: bench_terminal, table: bench_terminals, prefix: BT, software: the laboratory information client,
    models: [bench_17, bench_22, glove_tab]}
events:
  - name: submission
    table: submissions
    prefix: SUB
    timestamp: received_at
    description: When the cool box was booked in
    completion: {name: reported_at, description: When the job was closed, duration: turnaround, typical_minutes: 7000}
    valid_statuses: [reported, reissued]
    pending_status: awaiting_chain_of_custody
    invalid_statuses: [holding_time_exceeded, cancelled]
    categories: {matrix: [soil, groundwater, wastewater, sediment], delivered_by: [courier, client, lab_van]}
    flags: {is_rush: is a rush job}
    amount: {name: analysis_fee, description: What the client pays for the analysis, typical: 340, kind: charge}
    quantity: {name: sample_count, unit: samples, typical: 8}
    measurement: {name: sample_mass, unit: kg, typical: 4, small_unit: g, factor: 1000}
    control_table: custody_forms
    control_system: the chain-of-custody forms
  - name: analytical_run
    table: analytical_runs
    timestamp: injected_at
    description: When the first vial was injected
    completion: {name: ended_at, description: When the sequence ended, duration: acquisition, typical_minutes: 280}
    valid_statuses: [accepted, accepted_with_qualifier]
    pending_status: in_peer_review
    invalid_statuses: [qc_failed, aborted]
    categories: {technique: [icp_ms, gc_ms, lc_ms, ion_chromatography], run_type: [initial, dilution, confirmation]}
    flags: {is_overnight: runs overnight}
    quantity: {name: vial_count, unit: vials, typical: 36}
    measurement: {name: solvent, unit: ml, typical: 220, small_unit: ul, factor: 1000}
    control_table: instrument_audit_trail
    control_system: the instrument's audit trail
  - name: field_visit
    table: field_visits
    prefix: FV
    timestamp: arrived_at
    description: When the sampler arrived
    completion: {name: departed_at, description: When the sampler left, duration: sampling, typical_minutes: 170}
    valid_statuses: [sampled, partly_sampled]
    pending_status: notes_missing
    invalid_statuses: [no_access, dry_well]
    categories: {sampling_method: [grab, low_flow, composite], site_use: [brownfield, landfill, treatment_works]}
    flags: {needs_permit: needs a permit to work}
    amount: {name: sampling_fee, description: What the client pays for the visit, typical: 290, kind: charge}
    quantity: {name: points_sampled, unit: sampling points, typical: 5}
    measurement: {name: purged, unit: litres, typical: 45, small_unit: ml, factor: 1000}
    control_table: van_tracker_log
    control_system: the vans' trackers
  - name: sample_disposal
    table: sample_disposals
    timestamp: discarded_at
    description: When the retained samples were discarded
    valid_statuses: [disposed, returned_to_client]
    pending_status: on_legal_hold
    invalid_statuses: [retained, scanned_twice]
    categories: {disposal_route: [incineration, landfill, drain], stored_in: [cold_room, freezer, ambient]}
    flags: {is_hazardous: is classed as hazardous}
    amount: {name: disposal_fee, description: What the client pays for disposal, typical: 28, kind: charge}
    quantity: {name: jar_count, unit: jars, typical: 18}
    measurement: {name: discarded, unit: kg, typical: 7, small_unit: g, factor: 1000}
    control_table: consignment_notes
    control_system: the waste contractor
