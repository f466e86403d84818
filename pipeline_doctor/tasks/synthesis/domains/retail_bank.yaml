split: train
organization: a retail bank
currency: CHF
account:
  {name: client, table: clients, since: onboarded_on, categories: {
    client_segment: [retail, small_business, affluent, youth], residency: [domestic, cross_border, expatriate]}}
item:
  {name: account_product, table: account_products, prefix: AP, since: launched_on, categories: {
    product_group: [current, savings, business], fee_package: [basic, comfort, premium]}}
site:
  {name: branch, table: branches, prefix: BR, since: opened_on, categories: {
    canton: [zh, be, vd, ge, ti], branch_format: [full_service, advisory, self_service]}}
device:
  {name: teller_station, table: teller_stations, prefix: TS-, software: the teller software, models: [desk_3, desk_5,
    recycler_r2]}
events:
  - name: cash_deposit
    table: cash_deposits
    timestamp: counted_at
    description: When the cash was counted
    valid_statuses: [posted, posted_with_difference]
    pending_status: held_for_review
    invalid_statuses: [reversed, counterfeit]
    categories: {cash_form: [notes, mixed, coin_rolls], source_of_funds: [takings, savings, private_sale]}
    flags: {is_third_party: is paid in by a third party}
    amount: {name: deposit_amount, description: What was paid in, typical: 1400, kind: value}
    quantity: {name: note_count, unit: notes, typical: 24}
    control_table: vault_counts
    control_system: the cash centre
  - name: payment_order
    table: payment_orders
    prefix: PO
    timestamp: accepted_at
    description: When the teller accepted it
    completion: {name: closed_at, description: When clearing answered, duration: clearing, typical_minutes: 420}
    valid_statuses: [executed, repaired]
    pending_status: sanctions_check
    invalid_statuses: [rejected, recalled]
    categories: {rail: [domestic, sepa, swift], charge_option: [shared, sender, beneficiary]}
    flags: {is_express: is sent express}
    amount: {name: handling_fee, description: What the client pays for the order, typical: 12, kind: charge}
    quantity: {name: payment_count, unit: payments, typical: 4}
    control_table: clearing_confirmations
    control_system: the clearing house
  - name: coin_exchange
    table: coin_exchanges
    timestamp: poured_at
    description: When the coins went into the counter
    valid_statuses: [credited, paid_in_cash]
    pending_status: recount
    invalid_statuses: [jammed, test_count]
    categories: {container: [bag, jar, cash_box], coin_origin: [household, vending, collection]}
    flags: {has_foreign_coins: contains foreign coins}
    amount: {name: counting_fee, description: What the client pays for the count, typical: 9, kind: charge}
    quantity: {name: roll_count, unit: rolls, typical: 18}
    measurement: {name: coin_weight, unit: kg, typical: 5, small_unit: g, factor: 1000}
    control_table: cash_carrier_receipts
    control_system: the cash carrier
  - name: card_dispute
    table: card_disputes
    prefix: DSP-
    timestamp: raised_at
    description: When the client raised it
    completion: {name: decided_at, description: When it was decided, duration: investigation, typical_minutes: 15000}
    valid_statuses: [upheld, goodwill]
    pending_status: in_arbitration
    invalid_statuses: [declined, withdrawn]
    categories: {dispute_reason: [fraud, not_received, charged_twice, atm_short], card_type: [debit, credit, prepaid]}
    flags: {has_police_report: comes with a police report}
    amount: {name: reimbursement, description: What the client is reimbursed, typical: 240, kind: payout}
    quantity: {name: disputed_items, unit: card payments, typical: 3}
    control_table: scheme_chargebacks
    control_system: the card scheme
