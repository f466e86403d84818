split: train
organization: a grain handling company
currency: CAD
account:
  {name: grower, table: growers, prefix: GR, since: first_delivered_on, categories: {
    farm_structure: [family, corporate, colony], marketing_plan: [spot, forward, pooled]}}
item:
  {name: commodity, table: commodities, since: traded_since, categories: {
    crop: [wheat, canola, barley, peas, oats], grade: [no_1, no_2, feed]}}
site:
  {name: elevator, table: elevators, prefix: EL, since: built_on, categories: {
    rail_access: [mainline, shortline, truck_only], construction: [concrete, steel, wood_crib]}}
device:
  {name: scale_indicator, table: scale_indicators, software: the scale firmware, models: [wi_130, wi_180, hopper_h2]}
events:
  - name: delivery
    table: deliveries
    prefix: TKT
    timestamp: weighed_in_at
    description: When the loaded truck was weighed
    completion:
      {name: weighed_out_at, description: When the empty truck was weighed, duration: unloading, typical_minutes: 18}
    valid_statuses: [settled, deferred]
    pending_status: awaiting_grade
    invalid_statuses: [rejected, reweighed]
    categories: {truck_type: [super_b, tandem, tridem], moisture_class: [dry, tough, damp]}
    flags: {is_contracted: is applied to a contract}
    amount: {name: grain_payment, description: What the grower is paid, typical: 11000, kind: payout}
    measurement: {name: net_weight, unit: tonnes, typical: 34, small_unit: kg, factor: 1000}
    control_table: leg_flow_log
    control_system: the flow meter on the elevator leg
  - name: drying_run
    table: drying_runs
    timestamp: fired_at
    description: When the burner was lit
    completion: {name: cooled_at, description: When the batch had cooled, duration: drying, typical_minutes: 240}
    valid_statuses: [dried, dried_twice]
    pending_status: awaiting_retest
    invalid_statuses: [flame_out, test_fire]
    categories: {dryer: [mixed_flow, cross_flow, batch_bin], burner_fuel: [natural_gas, propane, diesel]}
    flags: {is_seed_grain: is seed grain}
    amount: {name: drying_charge, description: What the grower pays for drying, typical: 310, kind: charge}
    quantity: {name: points_removed, unit: moisture points, typical: 4}
    measurement: {name: gas, unit: m3, typical: 260, small_unit: litres, factor: 1000}
    control_table: gas_meter_log
    control_system: the gas meter
  - name: seed_cleaning
    table: seed_cleanings
    prefix: SC-
    timestamp: tipped_at
    description: When the lot was tipped into the pit
    completion: {name: binned_at, description: When the line was emptied, duration: cleaning, typical_minutes: 150}
    valid_statuses: [cleaned, recleaned]
    pending_status: germination_pending
    invalid_statuses: [contaminated, cancelled]
    categories: {process: [air_screen, gravity_table, colour_sorter], packed_as: [bulk, tote, bag]}
    flags: {is_treated: gets a seed treatment}
    amount: {name: cleaning_fee, description: What the grower pays for cleaning, typical: 480, kind: charge}
    quantity: {name: tote_count, unit: totes, typical: 16}
    measurement: {name: screenings, unit: kg, typical: 700, small_unit: g, factor: 1000}
    control_table: bagging_scale_log
    control_system: the bagging scale
  - name: bin_transfer
    table: bin_transfers
    timestamp: moved_at
    description: When the grower's lot was moved
    valid_statuses: [moved, blended]
    pending_status: unbalanced
    invalid_statuses: [wrong_bin, reversed]
    categories: {transfer_reason: [loadout, aeration, blending, fumigation], conveyor: [drag, belt, auger]}
    flags: {is_identity_preserved: is kept apart from other lots}
    amount: {name: book_value, description: What the grain is worth, typical: 24000, kind: value}
    measurement: {name: moved, unit: tonnes, typical: 75, small_unit: kg, factor: 1000}
    control_table: bin_level_log
    control_system: the bin level radar
