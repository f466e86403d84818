split: train
organization: a resale marketplace for clothing
currency: EUR
account:
  {name: seller, table: sellers, prefix: slr_, since: registered_on, categories: {
    seller_type: [casual, boutique, professional, charity_shop], home_market: [fr, de, es, it, nl]}}
item:
  {name: style, table: styles, since: catalogued_on, categories: {
    garment: [tops, dresses, denim, outerwear, footwear], price_band: [high_street, premium, designer, vintage]}}
site:
  {name: hub, table: hubs, prefix: HUB-, since: live_since, categories: {
    hub_role: [intake, authentication, returns], operated_by: [in_house, partner, franchise]}}
device:
  {name: workstation, table: workstations, prefix: ws-, software: the intake app, models: [bench_a, bench_b,
    photo_booth]}
events:
  - name: consignment
    table: consignments
    prefix: con_
    timestamp: received_at
    description: When the bag was opened
    completion: {name: graded_at, description: When grading ended, duration: grading, typical_minutes: 2800}
    valid_statuses: [listed, partly_listed]
    pending_status: on_hold
    invalid_statuses: [rejected, sent_back]
    categories:
      condition_grade: [very_good, good, new_with_tags, worn]
      inbound_method: [prepaid_bag, drop_off, courier]
    flags: {needs_steaming: needs steaming}
    amount: {name: processing_fee, description: What the seller pays for intake, typical: 12, kind: charge}
    quantity: {name: garment_count, unit: garments, typical: 9}
    measurement: {name: bag_weight, unit: kg, typical: 5, small_unit: g, factor: 1000}
    control_table: inbound_scans
    control_system: the inbound carrier
  - name: sale
    table: sales
    prefix: ord_
    timestamp: purchased_at
    description: When the buyer checked out
    completion: {name: closed_at, description: When escrow was closed, duration: escrow, typical_minutes: 7000}
    valid_statuses: [released, auto_released]
    pending_status: in_dispute
    invalid_statuses: [cancelled, counterfeit]
    categories: {sale_format: [buy_now, offer, bundle], storefront: [ios, android, web]}
    flags: {is_cross_border: goes to a buyer abroad}
    amount: {name: seller_earnings, description: What the seller earns, typical: 38, kind: payout}
    quantity: {name: piece_count, unit: pieces, typical: 3}
    control_table: escrow_ledger
    control_system: the escrow provider
  - name: photo_shoot
    table: photo_shoots
    timestamp: started_at
    description: When the first frame was taken
    completion: {name: ended_at, description: When the set was cleared, duration: shooting, typical_minutes: 25}
    valid_statuses: [published, retouched]
    pending_status: in_review
    invalid_statuses: [discarded, test_shot]
    categories: {setup: [mannequin, flat_lay, on_model], backdrop: [white, grey, lifestyle]}
    flags: {has_video: includes a video}
    amount: {name: studio_fee, description: What the seller pays for the photographs, typical: 16, kind: charge}
    quantity: {name: image_count, unit: images, typical: 14}
    measurement: {name: upload_size, unit: mb, typical: 85, small_unit: kb, factor: 1000}
    control_table: asset_index
    control_system: the image library
  - name: clearance
    table: clearances
    timestamp: pulled_at
    description: When the unsold stock was pulled from the rail
    valid_statuses: [recycled, donated]
    pending_status: awaiting_consent
    invalid_statuses: [relisted, logged_twice]
    categories: {pull_reason: [expired, stained, seller_request], fibre: [cotton, polyester, wool, blend]}
    flags: {is_wearable: is still wearable}
    quantity: {name: pieces_cleared, unit: pieces, typical: 7}
    measurement: {name: textile_weight, unit: kg, typical: 4, small_unit: g, factor: 1000}
    control_table: recycler_dockets
    control_system: the textile recycler
