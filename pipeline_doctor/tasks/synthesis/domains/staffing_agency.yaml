split: train
organization: a temporary staffing agency
currency: EUR
account:
  {name: worker, table: workers, prefix: W-, since: registered_on, categories: {
    contract_type: [zero_hours, fixed_term, student], experience: [experienced, entry_level, lead]}}
item:
  {name: job_role, table: job_roles, prefix: JR, since: rated_on, categories: {
    job_family: [warehouse, catering, cleaning, assembly], skill_level: [basic, certified, specialist]}}
site:
  {name: client_site, table: client_sites, since: onboarded_on, categories: {
    client_industry: [logistics, food, events, electronics], service_model: [on_site, branch, master_vendor]}}
device:
  {name: time_clock, table: time_clocks, prefix: TC, software: the time clock firmware, models: [badge_2, badge_3,
    biometric_5]}
events:
  - name: shift
    table: shifts
    timestamp: clocked_in_at
    description: When the worker clocked in
    completion:
      {name: clocked_out_at, description: When the worker clocked out, duration: attendance, typical_minutes: 490}
    valid_statuses: [approved, auto_approved]
    pending_status: queried
    invalid_statuses: [no_show, duplicate_punch]
    categories: {shift_type: [early, late, night], booked_notice: [rostered, day_before, same_day]}
    flags: {is_public_holiday: falls on a public holiday}
    amount: {name: gross_pay, description: What the worker earns, typical: 128, kind: payout}
    measurement: {name: worked, unit: hours, typical: 8, small_unit: minutes, factor: 60}
    control_table: gate_badge_log
    control_system: the client's gate
  - name: travel_claim
    table: travel_claims
    prefix: TRV
    timestamp: entered_at
    description: When the worker entered it
    completion: {name: reviewed_at, description: When a consultant reviewed it, duration: review, typical_minutes: 3000}
    valid_statuses: [reimbursed, reduced]
    pending_status: awaiting_proof
    invalid_statuses: [rejected, withdrawn]
    categories: {travel_mode: [car, train, bicycle, bus], journey: [commute, between_sites, training]}
    flags: {is_car_share: is for a shared car}
    amount: {name: allowance, description: What the worker is reimbursed, typical: 24, kind: payout}
    quantity: {name: journey_count, unit: journeys, typical: 4}
    measurement: {name: claimed, unit: km, typical: 86, small_unit: m, factor: 1000}
    control_table: payroll_lines
    control_system: the payroll bureau
  - name: induction
    table: inductions
    timestamp: began_at
    description: When it began
    completion: {name: signed_off_at, description: When the trainer closed it, duration: training, typical_minutes: 140}
    valid_statuses: [passed, passed_on_retake]
    pending_status: awaiting_signature
    invalid_statuses: [failed, walked_out]
    categories: {topic: [site_safety, manual_handling, hygiene, forklift], delivery: [classroom, e_learning, shadowing]}
    flags: {is_refresher: is a refresher}
    quantity: {name: module_count, unit: modules, typical: 5}
    measurement: {name: instruction, unit: minutes, typical: 110, small_unit: seconds, factor: 60}
    control_table: learning_records
    control_system: the learning platform
  - name: kit_issue
    table: kit_issues
    prefix: KIT
    timestamp: issued_at
    description: When the worker signed for the kit
    valid_statuses: [issued, exchanged]
    pending_status: unsigned
    invalid_statuses: [returned_unused, wrong_size]
    categories: {kit_type: [boots, hi_vis, gloves, uniform], issue_reason: [starter, worn_out, lost]}
    flags: {is_branded: carries the client's logo}
    amount: {name: kit_cost, description: What the kit cost, typical: 38, kind: value}
    quantity: {name: piece_count, unit: pieces, typical: 4}
    control_table: vending_log
    control_system: the workwear vending machine
