split: train
organization: a supermarket chain
currency: GBP
account:
  {name: member, table: members, since: enrolled_on, categories: {
    loyalty_tier: [blue, bronze, gold], household: [family, single, couple, student]}}
item:
  {name: product, table: products, prefix: SKU, since: listed_on, categories: {
    department: [ambient, chilled, produce, frozen, bakery], brand_type: [branded, own_label, premium, value_range]}}
site:
  {name: store, table: stores, since: opened_on, categories: {
    store_format: [convenience, supermarket, superstore],
    trading_region: [midlands, north, london, south_west, scotland]}}
device:
  {name: terminal, table: terminals, prefix: T, software: the terminal software, models: [pos_400, pos_550,
    selfserve_2]}
events:
  - name: sale
    table: sales
    timestamp: sold_at
    description: When it was rung up
    valid_statuses: [tendered, price_overridden]
    pending_status: suspended
    invalid_statuses: [voided, training_mode]
    categories: {tender: [card, cash, mobile_wallet, gift_card], lane: [staffed, self_service, scan_and_go]}
    flags: {is_reduced: is reduced to clear, is_multibuy: is part of a multibuy}
    amount: {name: line_total, description: What the member pays for the line, typical: 11, kind: charge}
    quantity: {name: units_sold, unit: units, typical: 3}
    control_table: electronic_journal
    control_system: the back-office journal
  - name: collection_order
    table: collection_orders
    prefix: CC-
    timestamp: placed_at
    description: When the member placed it
    completion: {name: closed_at, description: When the store closed it, duration: fulfilment, typical_minutes: 900}
    valid_statuses: [collected, collected_late]
    pending_status: awaiting_payment
    invalid_statuses: [cancelled, not_collected]
    categories: {slot: [morning, afternoon, evening], handover: [kerbside, locker, service_desk]}
    flags: {has_substitution: contains a substitution}
    amount: {name: order_total, description: What the member pays for the order, typical: 28, kind: charge}
    quantity: {name: units_picked, unit: units, typical: 8}
    measurement: {name: picked_weight, unit: kg, typical: 6, small_unit: g, factor: 1000}
    control_table: pick_confirmations
    control_system: the picking system
  - name: refund
    table: refunds
    prefix: RF
    timestamp: requested_at
    description: When the member asked for it
    completion: {name: decided_at, description: When a supervisor decided it, duration: approval, typical_minutes: 15}
    valid_statuses: [refunded, credited]
    pending_status: referred
    invalid_statuses: [declined, keyed_in_error]
    categories:
      refund_reason: [quality, out_of_date, overcharged, recall]
      refunded_to: [original_card, cash, voucher]
    flags: {has_receipt: comes with a receipt}
    amount: {name: refund_amount, description: What the member gets back, typical: 9, kind: payout}
    quantity: {name: units_returned, unit: units, typical: 3}
    control_table: cash_office_log
    control_system: the cash office
  - name: donation
    table: donations
    timestamp: donated_at
    description: When the member left it at the collection point
    valid_statuses: [accepted, part_accepted]
    pending_status: unchecked
    invalid_statuses: [out_of_date, damaged]
    categories: {appeal: [everyday, harvest, winter], drop_point: [checkout, foyer, service_desk]}
    flags: {is_matched: is matched by the store}
    amount: {name: shelf_value, description: What the goods would sell for, typical: 10, kind: value}
    quantity: {name: units_donated, unit: units, typical: 5}
    measurement: {name: donated_weight, unit: kg, typical: 4, small_unit: g, factor: 1000}
    control_table: charity_receipts
    control_system: the partner charity
