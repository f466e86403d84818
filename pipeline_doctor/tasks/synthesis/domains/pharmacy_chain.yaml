split: train
organization: a chain of community pharmacies
currency: USD
account:
  {name: patient, table: patients, prefix: PT, since: profile_created_on, categories: {
    payer_type: [commercial, government, cash], adherence_program: [standard, auto_refill, med_sync]}}
item:
  {name: drug, table: drugs, since: stocked_since, categories: {
    therapeutic_class: [cardiovascular, diabetes, respiratory, antibiotic, pain],
    brand_status: [generic, brand, specialty]}}
site:
  {name: pharmacy, table: pharmacies, prefix: RX, since: licensed_on, categories: {
    location_type: [freestanding, in_grocery, clinic], district: [northeast, southeast, midwest, mountain]}}
device:
  {name: terminal, table: terminals, software: the dispensing software, models: [counter_10, counter_12, drive_thru_d]}
events:
  - name: fill
    table: fills
    prefix: F-
    timestamp: entered_at
    description: When the prescription was entered
    completion: {name: closed_at, description: When it left the work queue, duration: wait, typical_minutes: 95}
    valid_statuses: [picked_up, delivered]
    pending_status: prior_auth_pending
    invalid_statuses: [returned_to_stock, reversed]
    categories: {rx_origin: [electronic, phone, written, transfer], fill_type: [refill, first_fill, emergency_supply]}
    flags: {is_blister_packed: is blister-packed}
    amount: {name: patient_pay, description: What the patient pays, typical: 22, kind: charge}
    quantity: {name: days_supply, unit: days, typical: 30}
    control_table: switch_claims
    control_system: the claims switch
  - name: compounded_order
    table: compounded_orders
    prefix: CMP
    timestamp: weighed_at
    description: When the ingredients were weighed
    completion:
      {name: checked_at, description: When the pharmacist checked it, duration: preparation, typical_minutes: 40}
    valid_statuses: [released, reworked]
    pending_status: quarantined
    invalid_statuses: [failed_check, cancelled]
    categories: {dosage_form: [cream, suspension, capsule, suppository], base_type: [aqueous, anhydrous, sugar_free]}
    flags: {is_hazardous: needs hazardous handling}
    amount: {name: compounding_fee, description: What the patient pays for the preparation, typical: 58, kind: charge}
    quantity: {name: ingredient_count, unit: ingredients, typical: 4}
    measurement: {name: net_weight, unit: g, typical: 90, small_unit: mg, factor: 1000}
    control_table: balance_printouts
    control_system: the analytical balance
  - name: copay_rebate
    table: copay_rebates
    timestamp: submitted_at
    description: When it was submitted
    completion:
      {name: decided_at, description: When the sponsor decided it, duration: processing, typical_minutes: 4300}
    valid_statuses: [paid, partly_paid]
    pending_status: needs_documents
    invalid_statuses: [ineligible, duplicate]
    categories: {sponsor_type: [manufacturer, foundation, state], paid_by: [card_credit, check, ach]}
    flags: {is_first_use: is the first on its card}
    amount: {name: rebate_amount, description: What the patient gets back, typical: 45, kind: payout}
    quantity: {name: doses_covered, unit: doses, typical: 30}
    control_table: sponsor_remittances
    control_system: the program sponsor
  - name: take_back
    table: take_backs
    timestamp: surrendered_at
    description: When the patient handed the medicine in
    valid_statuses: [destroyed, sealed]
    pending_status: awaiting_witness
    invalid_statuses: [refused, logged_in_error]
    categories: {surrender_reason: [expired, discontinued, recalled], waste_stream: [nonhazardous, hazardous, sharps]}
    flags: {is_controlled: holds a controlled substance}
    quantity: {name: container_count, unit: containers, typical: 3}
    measurement: {name: gross_weight, unit: g, typical: 160, small_unit: mg, factor: 1000}
    control_table: disposal_manifests
    control_system: the reverse distributor
