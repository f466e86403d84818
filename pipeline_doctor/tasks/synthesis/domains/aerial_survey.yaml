split: test
organization: a drone survey company
currency: USD
account:
  {name: client, table: clients, prefix: CLT, since: signed_on, categories: {
    client_sector: [surveying, engineering, government, conservation], contract: [project, retainer, pilot]}}
item:
  {name: survey_product, table: survey_products, since: released_on, categories: {
    deliverable: [orthomosaic, point_cloud, thermal_map, elevation_model],
    accuracy_class: [mapping, survey_grade, reconnaissance]}}
site:
  {name: field_base, table: field_bases, prefix: FB-, since: established_on, categories: {
    airspace: [uncontrolled, controlled, restricted], landscape: [plains, mountain, coastal, urban]}}
device:
  {name: ground_controller, table: ground_controllers, prefix: GC, software: the mission planning software,
    models: [gc_7, gc_10, field_laptop]}
events:
  - name: flight
    table: flights
    prefix: FLT-
    timestamp: launched_at
    description: When the drone took off
    completion: {name: landed_at, description: When the drone landed, duration: airborne, typical_minutes: 28}
    valid_statuses: [flown, resumed]
    pending_status: coverage_check
    invalid_statuses: [aborted, test_hover]
    categories: {airframe: [quadcopter, fixed_wing, hybrid], pattern: [grid, corridor, orbit]}
    flags: {is_beyond_sight: goes beyond visual line of sight}
    amount: {name: flight_fee, description: What the client pays for the flight, typical: 290, kind: charge}
    quantity: {name: flight_lines, unit: flight lines, typical: 16}
    measurement: {name: track, unit: km, typical: 13, small_unit: m, factor: 1000}
    control_table: remote_id_log
    control_system: the remote identification receiver
  - name: control_survey
    table: control_surveys
    timestamp: set_up_at
    description: When the base receiver was set up
    completion:
      {name: packed_at, description: When the receiver was packed away, duration: occupation, typical_minutes: 130}
    valid_statuses: [fixed, post_processed]
    pending_status: float_only
    invalid_statuses: [disturbed, wrong_datum]
    categories: {marker: [painted_cross, panel, survey_nail], correction: [network, local_base, precise_point]}
    flags: {needs_escort: needs a site escort}
    amount: {name: control_fee, description: What the client pays for ground control, typical: 440, kind: charge}
    quantity: {name: target_count, unit: targets, typical: 9}
    measurement: {name: walked, unit: km, typical: 4, small_unit: m, factor: 1000}
    control_table: reference_network_log
    control_system: the reference station network
  - name: processing_run
    table: processing_runs
    prefix: PR
    timestamp: queued_at
    description: When the imagery was queued
    completion: {name: finished_at, description: When the run ended, duration: processing, typical_minutes: 340}
    valid_statuses: [accepted, reprocessed]
    pending_status: in_quality_check
    invalid_statuses: [misaligned, cancelled]
    categories: {density: [high, medium, ultra], classification: [ground_only, full, unclassified]}
    flags: {has_manual_edits: needs manual editing}
    quantity: {name: tile_count, unit: tiles, typical: 42}
    measurement: {name: imagery, unit: gb, typical: 36, small_unit: mb, factor: 1000}
    control_table: render_farm_log
    control_system: the render farm
  - name: archive_license
    table: archive_licenses
    prefix: LIC-
    timestamp: granted_at
    description: When the license was granted
    valid_statuses: [active, expired]
    pending_status: awaiting_signature
    invalid_statuses: [revoked, evaluation]
    categories: {usage: [internal, publication, resale], term: [one_year, perpetual, single_use]}
    flags: {is_exclusive: is exclusive}
    amount: {name: license_fee, description: What the client pays for the imagery, typical: 650, kind: charge}
    quantity: {name: scene_count, unit: scenes, typical: 6}
    measurement: {name: covered, unit: ha, typical: 140, small_unit: ares, factor: 100}
    control_table: download_log
    control_system: the download portal
