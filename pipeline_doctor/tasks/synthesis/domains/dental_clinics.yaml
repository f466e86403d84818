split: train
organization: a group of dental clinics
currency: CAD
account:
  {name: patient, table: patients, since: first_seen_on, categories: {
    coverage: [employer_plan, self_pay, public_program], age_group: [adult, senior, child]}}
item:
  {name: procedure, table: procedures, prefix: PRC, since: added_on, categories: {
    discipline: [preventive, restorative, endodontic, surgical, prosthodontic],
    complexity: [routine, moderate, complex]}}
site:
  {name: clinic, table: clinics, prefix: CL, since: opened_on, categories: {
    province: [ontario, alberta, quebec, manitoba], premises: [plaza, medical_building, downtown]}}
device:
  {name: workstation, table: workstations, prefix: OP-, software: the charting software, models: [chairside_2,
    chairside_3, cart_m]}
events:
  - name: appointment
    table: appointments
    timestamp: scheduled_at
    description: When it was due to start
    completion: {name: closed_at, description: When the chart was closed, duration: chair_time, typical_minutes: 50}
    valid_statuses: [treated, partly_treated]
    pending_status: unsigned
    invalid_statuses: [no_show, cancelled]
    categories: {provider_role: [hygienist, dentist, specialist], booked_by: [recall, phone, online]}
    flags: {uses_sedation: uses sedation, is_emergency: is an emergency}
    amount: {name: treatment_fee, description: What the patient is billed, typical: 190, kind: charge}
    quantity: {name: time_units, unit: time units, typical: 4}
    control_table: front_desk_log
    control_system: the front desk
  - name: lab_case
    table: lab_cases
    prefix: LAB-
    timestamp: scanned_at
    description: When the impression was scanned
    completion:
      {name: closed_at, description: When the lab closed the case, duration: fabrication, typical_minutes: 11000}
    valid_statuses: [seated, adjusted]
    pending_status: at_try_in
    invalid_statuses: [remade, cancelled]
    categories: {material: [zirconia, ceramic, acrylic, gold], impression: [digital, silicone, alginate]}
    flags: {is_rush: is a rush job}
    amount: {name: lab_fee, description: What the patient is billed for lab work, typical: 420, kind: charge}
    quantity: {name: unit_count, unit: units, typical: 3}
    control_table: lab_statements
    control_system: the dental laboratory
  - name: benefit_claim
    table: benefit_claims
    prefix: BC
    timestamp: transmitted_at
    description: When it was sent to the insurer
    completion:
      {name: adjudicated_at, description: When the insurer answered, duration: adjudication, typical_minutes: 2900}
    valid_statuses: [paid, partly_paid]
    pending_status: pended
    invalid_statuses: [denied, reversed]
    categories: {payer_order: [primary, secondary, tertiary], sent_by: [edi, portal, mail]}
    flags: {is_preauthorized: was preauthorized}
    amount: {name: benefit_amount, description: What the patient is reimbursed, typical: 150, kind: payout}
    quantity: {name: service_lines, unit: service lines, typical: 3}
    control_table: remittance_advices
    control_system: the claims clearinghouse
  - name: imaging_study
    table: imaging_studies
    timestamp: captured_at
    description: When the first image was exposed
    valid_statuses: [interpreted, referred]
    pending_status: unread
    invalid_statuses: [retaken, calibration]
    categories: {modality: [bitewing, periapical, panoramic, cone_beam], indication: [recall, pain, treatment_planning]}
    flags: {is_shared: is sent to a specialist}
    quantity: {name: image_count, unit: images, typical: 4}
    measurement: {name: dose, unit: usv, typical: 20, small_unit: nsv, factor: 1000}
    control_table: exposure_log
    control_system: the X-ray generator
