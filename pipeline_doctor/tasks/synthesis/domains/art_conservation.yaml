split: test
organization: an art conservation practice
currency: EUR
account:
  {name: collector, table: collectors, prefix: COL-, since: first_consigned_on, categories: {
    owner_type: [private, museum, church, dealer], insurance: [own_policy, studio_policy, state_indemnity]}}
item:
  {name: object_type, table: object_types, since: accepted_from, categories: {
    medium: [easel_painting, paper, sculpture, textile],
    period: [modern, nineteenth_century, old_master, contemporary]}}
site:
  {name: studio, table: studios, prefix: STU, since: opened_on, categories: {
    studio_kind: [main, regional, on_location], climate_control: [full, buffered, ambient]}}
device:
  {name: tablet, table: tablets, prefix: DOC, software: the documentation app, models: [easel_11, easel_13, bench_cam]}
events:
  - name: condition_survey
    table: condition_surveys
    prefix: CS-
    timestamp: examined_at
    description: When the conservator examined the objects
    valid_statuses: [reported, updated]
    pending_status: draft
    invalid_statuses: [not_presented, superseded]
    categories: {occasion: [loan, acquisition, damage, routine], examination: [visual, ultraviolet, microscope]}
    flags: {finds_active_decay: finds active decay}
    amount: {name: insured_value, description: What the objects are insured for, typical: 42000, kind: value}
    quantity: {name: object_count, unit: objects, typical: 5}
    measurement: {name: examining, unit: hours, typical: 4, small_unit: minutes, factor: 60}
    control_table: registrar_log
    control_system: the registrar's movement log
  - name: treatment
    table: treatments
    prefix: TR
    timestamp: begun_at
    description: When bench work began
    completion:
      {name: closed_at, description: When the treatment record was closed, duration: treatment, typical_minutes: 26000}
    valid_statuses: [finished, stabilised]
    pending_status: awaiting_consent
    invalid_statuses: [declined, halted]
    categories:
      intervention: [cleaning, consolidation, retouching, tear_repair]
      damage_cause: [ageing, water, impact, old_restoration]
    flags: {needs_solvent_booth: needs the solvent booth}
    amount: {name: treatment_fee, description: What the collector pays for the treatment, typical: 2600, kind: charge}
    quantity: {name: test_patches, unit: test patches, typical: 6}
    measurement: {name: bench_time, unit: hours, typical: 28, small_unit: minutes, factor: 60}
    control_table: bench_timesheets
    control_system: the conservators' timesheets
  - name: imaging_session
    table: imaging_sessions
    timestamp: mounted_at
    description: When the object was mounted
    completion:
      {name: unmounted_at, description: When the object was taken down, duration: imaging, typical_minutes: 150}
    valid_statuses: [captured, recaptured]
    pending_status: unprocessed
    invalid_statuses: [blurred, calibration]
    categories:
      technique: [infrared, x_ray, raking_light, fluorescence_map]
      purpose: [treatment, attribution, publication]
    flags: {is_mosaic: is stitched from tiles}
    amount: {name: imaging_fee, description: What the collector pays for the images, typical: 540, kind: charge}
    quantity: {name: capture_count, unit: captures, typical: 24}
    measurement: {name: captured, unit: gb, typical: 12, small_unit: mb, factor: 1000}
    control_table: image_archive_log
    control_system: the image archive
  - name: anoxic_cycle
    table: anoxic_cycles
    prefix: AX-
    timestamp: sealed_at
    description: When the enclosure was sealed
    completion:
      {name: opened_at, description: When the enclosure was opened, duration: exposure, typical_minutes: 30000}
    valid_statuses: [completed, extended]
    pending_status: awaiting_inspection
    invalid_statuses: [seal_failed, empty_test]
    categories: {infestation: [woodworm, moth, silverfish], enclosure: [bag, tent, chamber]}
    flags: {is_precautionary: is only a precaution}
    quantity: {name: objects_enclosed, unit: objects, typical: 7}
    measurement: {name: nitrogen, unit: m3, typical: 15, small_unit: litres, factor: 1000}
    control_table: oxygen_logger_readings
    control_system: the oxygen logger
