split: validation
organization: a residential lettings manager
currency: EUR
account:
  {name: landlord, table: landlords, prefix: LL, since: appointed_on, categories: {
    portfolio: [single_unit, small, institutional], tax_residence: [resident, non_resident, company]}}
item:
  {name: unit_type, table: unit_types, since: defined_on, categories: {
    layout: [one_bed, two_bed, studio, family_house], furnishing: [unfurnished, furnished, part_furnished]}}
site:
  {name: estate, table: estates, prefix: EST-, since: managed_since, categories: {
    building_age: [postwar, period, new_build], quarter: [centre, canal_side, suburbs, campus]}}
device: {name: phone, table: phones, prefix: PH, software: the property app, models: [agent_6, agent_7, office_tab]}
events:
  - name: rent_remittance
    table: rent_remittances
    prefix: RR
    timestamp: approved_at
    description: When the property manager approved it
    valid_statuses: [remitted, part_remitted]
    pending_status: held_for_repairs
    invalid_statuses: [recalled, tenant_payment_bounced]
    categories:
      tenancy: [fixed_term, periodic, student]
      collected_by: [direct_debit, standing_order, housing_benefit]
    flags: {includes_arrears: includes arrears}
    amount: {name: net_rent, description: What the landlord is paid, typical: 1150, kind: payout}
    quantity: {name: days_let, unit: days, typical: 30}
    control_table: client_account_statements
    control_system: the bank that holds the client account
  - name: repair
    table: repairs
    prefix: WO-
    timestamp: reported_at
    description: When the tenant reported it
    completion: {name: closed_at, description: When the work order was closed, duration: repair, typical_minutes: 4400}
    valid_statuses: [fixed, made_safe]
    pending_status: awaiting_approval
    invalid_statuses: [no_access, tenant_liable]
    categories: {trade: [plumbing, heating, electrical, joinery, roofing], urgency: [routine, urgent, emergency]}
    flags: {needs_scaffold: needs scaffolding}
    amount: {name: repair_cost, description: What the landlord pays for the repair, typical: 230, kind: charge}
    quantity: {name: parts_fitted, unit: parts, typical: 3}
    measurement: {name: labour, unit: hours, typical: 4, small_unit: minutes, factor: 60}
    control_table: contractor_invoices
    control_system: the contractors' invoices
  - name: open_house
    table: open_houses
    timestamp: opened_at
    description: When the agent unlocked the door
    completion: {name: locked_at, description: When the agent locked up, duration: viewing, typical_minutes: 45}
    valid_statuses: [held, overran]
    pending_status: feedback_due
    invalid_statuses: [nobody_came, cancelled]
    categories: {advertised_on: [portal, waiting_list, signboard], occupancy: [vacant, tenanted, being_refurbished]}
    flags: {led_to_offer: leads to an offer}
    quantity: {name: viewer_count, unit: viewers, typical: 9}
    measurement: {name: agent_travel, unit: km, typical: 6, small_unit: m, factor: 1000}
    control_table: key_safe_log
    control_system: the key safe
  - name: inventory_check
    table: inventory_checks
    prefix: IC
    timestamp: started_at
    description: When the clerk started
    completion: {name: signed_at, description: When the report was closed, duration: inspection, typical_minutes: 80}
    valid_statuses: [agreed, agreed_with_comments]
    pending_status: contested
    invalid_statuses: [no_access, superseded]
    categories: {check_type: [move_in, move_out, mid_term], condition: [good, fair, poor]}
    flags: {tenant_attended: is attended by the tenant}
    amount: {name: inventory_fee, description: What the landlord pays for the report, typical: 120, kind: charge}
    quantity: {name: room_count, unit: rooms, typical: 5}
    control_table: deposit_scheme_log
    control_system: the deposit scheme
