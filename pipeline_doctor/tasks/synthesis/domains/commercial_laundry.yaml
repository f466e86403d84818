split: test
organization: a commercial laundry
currency: EUR
account:
  {name: customer, table: customers, prefix: CU, since: contracted_on, categories: {
    sector: [hospitality, care_home, catering, industrial], linen_ownership: [rental, customer_owned, pooled]}}
item:
  {name: article, table: articles, prefix: ART, since: introduced_on, categories: {
    article_group: [bed_linen, towels, table_linen, workwear], fabric: [polycotton, cotton, microfibre]}}
site:
  {name: plant, table: plants, since: commissioned_on, categories: {
    plant_line: [flatwork, garments, cleanroom], heat_source: [gas, steam, heat_pump]}}
device:
  {name: tag_reader, table: tag_readers, prefix: RF-, software: the tag reader firmware, models: [portal_u4,
    tabletop_u2, cabin_u8]}
events:
  - name: wash_batch
    table: wash_batches
    timestamp: loaded_at
    description: When it was loaded
    completion: {name: unloaded_at, description: When it left the press, duration: wash, typical_minutes: 42}
    valid_statuses: [washed, rewashed]
    pending_status: awaiting_hygiene_check
    invalid_statuses: [aborted, empty_pocket]
    categories: {programme: [whites, colours, heavy_soil, delicates], washer: [tunnel, extractor, barrier]}
    flags: {is_infectious: is bagged as infectious}
    amount: {name: wash_charge, description: What the customer pays for the batch, typical: 62, kind: charge}
    quantity: {name: bag_count, unit: bags, typical: 6}
    measurement: {name: dry_weight, unit: kg, typical: 55, small_unit: g, factor: 1000}
    control_table: washer_controller_log
    control_system: the washer's controller
  - name: ironing_run
    table: ironing_runs
    prefix: IR
    timestamp: fed_at
    description: When the first piece was fed
    completion:
      {name: stacked_at, description: When the last stack left the folder, duration: ironing, typical_minutes: 25}
    valid_statuses: [folded, refed]
    pending_status: count_query
    invalid_statuses: [jammed, waxing_run]
    categories: {fold: [standard, hanger, french], feeding: [automatic, manual, cornerless]}
    flags: {is_starched: is starched}
    quantity: {name: stack_count, unit: stacks, typical: 24}
    measurement: {name: ironed, unit: m, typical: 520, small_unit: cm, factor: 100}
    control_table: folder_counter_log
    control_system: the folder's counter
  - name: cage_dispatch
    table: cage_dispatches
    prefix: DN-
    timestamp: packed_at
    description: When the cages were packed
    completion:
      {name: closed_at, description: When the driver closed the note, duration: delivery, typical_minutes: 620}
    valid_statuses: [delivered, delivered_short]
    pending_status: unsigned
    invalid_statuses: [refused, cancelled]
    categories: {order_basis: [par_level, exchange, ad_hoc], wrapping: [cage_liner, film, cloth_bag]}
    flags: {is_emergency: is an emergency top-up}
    amount: {name: rental_charge, description: What the customer pays for the linen, typical: 185, kind: charge}
    quantity: {name: cage_count, unit: cages, typical: 4}
    measurement: {name: packed, unit: kg, typical: 310, small_unit: g, factor: 1000}
    control_table: dock_scale_log
    control_system: the dock scale
  - name: condemnation
    table: condemnations
    timestamp: condemned_at
    description: When the grader took the pieces out of stock
    valid_statuses: [ragged, recycled]
    pending_status: second_look
    invalid_statuses: [repaired, misread_tag]
    categories: {damage: [stained, torn, worn_thin, scorched], found_during: [sorting, ironer, packing]}
    flags: {is_misuse: is put down to misuse}
    amount: {name: residual_value, description: What the pieces were still worth, typical: 34, kind: value}
    quantity: {name: piece_count, unit: pieces, typical: 11}
    measurement: {name: rag_weight, unit: kg, typical: 5, small_unit: g, factor: 1000}
    control_table: rag_merchant_receipts
    control_system: the rag merchant
