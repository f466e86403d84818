split: train
organization: a ready-mix concrete supplier
currency: USD
account:
  {name: contractor, table: contractors, since: credit_approved_on, categories: {
    trade: [flatwork, foundations, civil, homebuilder], account_terms: [open_account, cash_on_delivery, joint_check]}}
item:
  {name: mix_design, table: mix_designs, prefix: MX, since: approved_on, categories: {
    strength_class: [c25, c30, c40, c50], binder: [portland, fly_ash_blend, slag_blend]}}
site:
  {name: batch_plant, table: batch_plants, prefix: BP, since: commissioned_on, categories: {
    plant_kind: [dry_batch, central_mix, portable], market: [metro, north_county, river_valley]}}
device: {name: cab_unit, table: cab_units, prefix: CU, software: the e-ticketing app, models: [cab_7, cab_8, dash_pro]}
events:
  - name: load
    table: loads
    prefix: TK
    timestamp: batched_at
    description: When it was batched
    completion: {name: washed_out_at, description: When the truck washed out, duration: round_trip, typical_minutes: 95}
    valid_statuses: [poured, poured_with_water_added]
    pending_status: unsigned
    invalid_statuses: [rejected, diverted]
    categories: {element: [slab, footing, wall, curb], placement: [chute, pump, buggy]}
    flags: {has_accelerator: contains accelerator, is_short_load: is a short load}
    amount: {name: ticket_total, description: What the contractor pays for the load, typical: 1150, kind: charge}
    measurement: {name: volume, unit: m3, typical: 7, small_unit: litres, factor: 1000}
    control_table: batch_records
    control_system: the batching computer
  - name: pump_job
    table: pump_jobs
    prefix: PJ-
    timestamp: rigged_at
    description: When the outriggers went down
    completion: {name: derigged_at, description: When the pump left, duration: pumping, typical_minutes: 220}
    valid_statuses: [pumped, pumped_after_blockage]
    pending_status: hours_disputed
    invalid_statuses: [rained_off, cancelled]
    categories: {pump_type: [boom, line, placing_boom], access: [street, on_site, restricted]}
    flags: {needs_second_operator: needs a second operator}
    amount: {name: pump_charge, description: What the contractor pays for the pump, typical: 980, kind: charge}
    quantity: {name: hose_sections, unit: hose sections, typical: 9}
    measurement: {name: pumped, unit: m3, typical: 46, small_unit: litres, factor: 1000}
    control_table: stroke_counter_log
    control_system: the pump's stroke counter
  - name: cylinder_set
    table: cylinder_sets
    timestamp: cast_at
    description: When the cylinders were cast
    completion:
      {name: broken_at, description: When the last cylinder was tested, duration: curing, typical_minutes: 40000}
    valid_statuses: [passed, low_break]
    pending_status: awaiting_report
    invalid_statuses: [damaged, mislabeled]
    categories: {curing_method: [moist_room, field, match_cured], sampled_from: [chute, pump_discharge, plant]}
    flags: {is_witnessed: is witnessed by an inspector}
    amount: {name: testing_fee, description: What the contractor pays for testing, typical: 120, kind: charge}
    quantity: {name: cylinder_count, unit: cylinders, typical: 5}
    control_table: break_reports
    control_system: the materials laboratory
  - name: returned_load
    table: returned_loads
    timestamp: declared_at
    description: When the driver declared the leftover
    valid_statuses: [reclaimed, cast_into_blocks]
    pending_status: unmeasured
    invalid_statuses: [resold, entered_twice]
    categories: {return_reason: [over_ordered, site_not_ready, out_of_slump], consistency: [workable, stiff, setting]}
    flags: {needs_retarder: needs retarder}
    quantity: {name: drum_rinses, unit: rinses, typical: 3}
    measurement: {name: leftover, unit: tonnes, typical: 4, small_unit: kg, factor: 1000}
    control_table: yard_scale_log
    control_system: the yard scale
