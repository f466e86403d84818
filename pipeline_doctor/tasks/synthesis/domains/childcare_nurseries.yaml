split: validation
organization: a group of day nurseries
currency: GBP
account:
  {name: family, table: families, prefix: F, since: registered_on, categories: {
    funding: [self_funded, funded_hours, employer_scheme], attendance_pattern: [part_time, full_time, term_time]}}
item:
  {name: care_plan, table: care_plans, prefix: CP, since: offered_from, categories: {
    age_room: [toddlers, preschool, babies], day_length: [full_day, morning, afternoon]}}
site:
  {name: nursery, table: nurseries, since: opened_on, categories: {
    premises: [converted_house, purpose_built, workplace], inspection_grade: [good, outstanding, requires_improvement]}}
device: {name: tablet, table: tablets, prefix: RM-, software: the register app, models: [room_8, room_10, door_kiosk]}
events:
  - name: attendance
    table: attendances
    timestamp: signed_in_at
    description: When the child was signed in
    completion:
      {name: signed_out_at, description: When the register was closed for the child, duration: care,
        typical_minutes: 480}
    valid_statuses: [attended, sent_home]
    pending_status: unsigned
    invalid_statuses: [absent, settling_in]
    categories: {dropped_off_by: [parent, grandparent, childminder], booking: [regular, extra, swapped]}
    flags: {is_collected_late: ends with a late collection}
    amount: {name: session_fee, description: What the family pays for the day, typical: 68, kind: charge}
    quantity: {name: meal_count, unit: meals, typical: 3}
    measurement: {name: booked, unit: hours, typical: 9, small_unit: minutes, factor: 60}
    control_table: door_entry_log
    control_system: the door entry system
  - name: outing
    table: outings
    prefix: OUT
    timestamp: left_at
    description: When the group left
    completion: {name: returned_at, description: When the outing was closed, duration: outing, typical_minutes: 160}
    valid_statuses: [went, shortened]
    pending_status: consent_missing
    invalid_statuses: [rained_off, withdrawn]
    categories: {destination: [park, farm, library, forest_school], transport: [walking, minibus, public_bus]}
    flags: {needs_packed_lunch: needs a packed lunch}
    amount: {name: outing_fee, description: What the family pays for the outing, typical: 12, kind: charge}
    quantity: {name: headcount_checks, unit: headcounts, typical: 6}
    measurement: {name: travelled, unit: km, typical: 7, small_unit: m, factor: 1000}
    control_table: outing_registers
    control_system: the paper outing register
  - name: funding_claim
    table: funding_claims
    prefix: FC-
    timestamp: submitted_at
    description: When it was sent to the council
    completion: {name: decided_at, description: When the council decided, duration: assessment, typical_minutes: 20000}
    valid_statuses: [granted, adjusted]
    pending_status: code_unverified
    invalid_statuses: [refused, withdrawn]
    categories: {entitlement: [universal, working_parent, disadvantage], term: [autumn, spring, summer]}
    flags: {is_stretched: is spread over the holidays}
    amount: {name: funded_amount, description: What the family is credited, typical: 940, kind: payout}
    quantity: {name: weeks_claimed, unit: weeks, typical: 12}
    measurement: {name: funded, unit: hours, typical: 180, small_unit: minutes, factor: 60}
    control_table: council_remittances
    control_system: the council
  - name: feeding_record
    table: feeding_records
    timestamp: written_at
    description: When the key worker wrote up the day's feeds
    valid_statuses: [shared, amended]
    pending_status: draft
    invalid_statuses: [wrong_child, duplicate]
    categories: {milk: [formula, expressed, dairy_free], appetite: [normal, low, high]}
    flags: {has_allergy_plan: follows an allergy plan}
    quantity: {name: bottle_count, unit: bottles, typical: 3}
    measurement: {name: taken, unit: dl, typical: 5, small_unit: ml, factor: 100}
    control_table: milk_kitchen_sheets
    control_system: the milk kitchen
