split: train
organization: a third-party fulfilment company
currency: USD
account:
  {name: merchant, table: merchants, prefix: mer_, since: onboarded_on, categories: {
    vertical: [apparel, beauty, supplements, home_goods], volume_tier: [startup, growth, enterprise]}}
item:
  {name: sku, table: skus, prefix: SKU-, since: first_received_on, categories: {
    size_class: [small, standard, oversize], velocity: [fast, medium, slow]}}
site:
  {name: facility, table: facilities, prefix: FC, since: go_live_on, categories: {
    coast: [east, west, central], automation: [manual, conveyor, goods_to_person]}}
device: {name: rf_gun, table: rf_guns, software: the warehouse client, models: [pistol_2, wrist_4, voice_3]}
events:
  - name: receipt
    table: receipts
    prefix: ASN
    timestamp: docked_at
    description: When the trailer was docked
    completion:
      {name: put_away_at, description: When receiving closed it, duration: dock_to_stock, typical_minutes: 900}
    valid_statuses: [received, received_short]
    pending_status: quarantined
    invalid_statuses: [refused, wrong_facility]
    categories: {load_type: [palletized, floor_loaded, parcel], labeling: [compliant, relabeled, unlabeled]}
    flags: {is_unannounced: arrives without notice}
    amount: {name: receiving_fee, description: What the merchant pays for receiving, typical: 85, kind: charge}
    quantity: {name: carton_count, unit: cartons, typical: 36}
    measurement: {name: received, unit: kg, typical: 410, small_unit: g, factor: 1000}
    control_table: yard_check_ins
    control_system: the yard gate
  - name: pick
    table: picks
    timestamp: released_at
    description: When it was released to the floor
    completion:
      {name: packed_at, description: When it left the pack station, duration: pick_to_pack, typical_minutes: 55}
    valid_statuses: [shipped, shipped_partial]
    pending_status: address_hold
    invalid_statuses: [cancelled, out_of_stock]
    categories: {pick_method: [batch, single, zone], packaging: [mailer, carton, own_box]}
    flags: {has_insert: includes a marketing insert}
    amount: {name: pick_fee, description: What the merchant pays for picking and packing, typical: 8, kind: charge}
    quantity: {name: each_count, unit: units, typical: 4}
    measurement: {name: packed, unit: kg, typical: 4, small_unit: g, factor: 1000}
    control_table: checkweigher_log
    control_system: the in-line scale
  - name: kitting_order
    table: kitting_orders
    prefix: KO-
    timestamp: started_at
    description: When assembly started
    completion: {name: finished_at, description: When the bench was cleared, duration: assembly, typical_minutes: 210}
    valid_statuses: [built, built_short]
    pending_status: awaiting_components
    invalid_statuses: [cancelled, sample_build]
    categories: {kit_type: [bundle, subscription_box, retail_display], wrap: [shrink, sleeve, tissue]}
    flags: {needs_lot_tracking: needs lot tracking}
    amount: {name: kitting_fee, description: What the merchant pays for assembly, typical: 140, kind: charge}
    quantity: {name: kits_built, unit: kits, typical: 55}
    measurement: {name: labor, unit: hours, typical: 6, small_unit: minutes, factor: 60}
    control_table: labor_clock_log
    control_system: the labor management system
  - name: shrinkage_credit
    table: shrinkage_credits
    timestamp: counted_at
    description: When the cycle count found the loss
    valid_statuses: [credited, offset]
    pending_status: recount_requested
    invalid_statuses: [stock_found, miscounted]
    categories: {loss_type: [missing, damaged, expired], count_type: [cycle, annual, spot_check]}
    flags: {is_high_value: concerns caged stock}
    amount: {name: credit_amount, description: What the merchant is credited, typical: 72, kind: payout}
    quantity: {name: units_lost, unit: units, typical: 5}
    control_table: auditor_counts
    control_system: the stock auditor
