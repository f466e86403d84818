split: train
organization: a regional water utility
currency: AUD
account:
  {name: customer, table: customers, since: connected_on, categories: {
    customer_class: [residential, commercial, industrial, irrigation],
    concession: [no_concession, pensioner, hardship]}}
item:
  {name: supply_product, table: supply_products, prefix: SP, since: gazetted_on, categories: {
    water_grade: [potable, recycled, raw], pricing_basis: [stepped, flat, seasonal]}}
site:
  {name: pressure_zone, table: pressure_zones, prefix: PZ-, since: commissioned_on, categories: {
    catchment: [upper_valley, coastal, plains], fed_by: [gravity, pumped, bore]}}
device:
  {name: field_unit, table: field_units, prefix: FU, software: the field app, models: [rugged_7, rugged_10,
    vehicle_dock]}
events:
  - name: meter_read
    table: meter_reads
    timestamp: read_at
    description: When the meter was read
    valid_statuses: [actual, customer_supplied]
    pending_status: high_read_query
    invalid_statuses: [misread, superseded]
    categories: {read_method: [drive_by, visual, remote], read_reason: [cyclic, move_out, check_read]}
    flags: {has_leak_alarm: shows a leak alarm}
    amount: {name: usage_charge, description: What the customer is charged for the water, typical: 135, kind: charge}
    quantity: {name: days_billed, unit: days, typical: 60}
    measurement: {name: consumption, unit: kl, typical: 42, small_unit: litres, factor: 1000}
    control_table: radio_read_log
    control_system: the fixed radio network
  - name: tanker_delivery
    table: tanker_deliveries
    prefix: TK-
    timestamp: dispatched_at
    description: When the tanker left the standpipe
    completion: {name: returned_at, description: When the tanker came back, duration: turnaround, typical_minutes: 110}
    valid_statuses: [delivered, part_delivered]
    pending_status: docket_missing
    invalid_statuses: [no_access, cancelled]
    categories: {delivered_into: [rain_tank, pool, building_site], tanker_size: [rigid, small, semi_trailer]}
    flags: {is_after_hours: is made after hours}
    amount: {name: cartage_charge, description: What the customer pays for the load, typical: 210, kind: charge}
    measurement: {name: volume, unit: kl, typical: 12, small_unit: litres, factor: 1000}
    control_table: standpipe_log
    control_system: the standpipe meter
  - name: interruption
    table: interruptions
    timestamp: isolated_at
    description: When the valve was shut
    completion: {name: restored_at, description: When the job was closed, duration: outage, typical_minutes: 190}
    valid_statuses: [restored, temporary_supply]
    pending_status: under_review
    invalid_statuses: [not_our_asset, raised_in_error]
    categories:
      cause: [burst_main, planned_renewal, third_party, pump_failure]
      pipe_material: [cast_iron, pvc, ductile_iron]
    flags: {was_notified: was notified in advance}
    amount: {name: service_rebate, description: What the customer is credited, typical: 60, kind: payout}
    quantity: {name: dwellings_affected, unit: dwellings, typical: 14}
    measurement: {name: water_lost, unit: kl, typical: 35, small_unit: litres, factor: 1000}
    control_table: scada_alarms
    control_system: the telemetry system
  - name: service_flush
    table: service_flushes
    prefix: WO
    timestamp: opened_at
    description: When the hydrant was opened
    completion: {name: shut_at, description: When the hydrant was shut, duration: flushing, typical_minutes: 30}
    valid_statuses: [cleared, cleared_on_repeat]
    pending_status: awaiting_sample
    invalid_statuses: [abandoned, duplicate_job]
    categories:
      complaint: [discoloured, taste, low_pressure, air]
      technique: [conventional, unidirectional, air_scour]
    flags: {is_sampled: includes a water sample}
    quantity: {name: hydrant_count, unit: hydrants, typical: 3}
    measurement: {name: flushed, unit: kl, typical: 9, small_unit: litres, factor: 1000}
    control_table: district_meter_log
    control_system: the district flow meter
