split: train
organization: a college for adult education
currency: GBP
account:
  {name: learner, table: learners, prefix: L, since: registered_on, categories: {
    funding_route: [self_funded, employer, grant], prior_level: [level_2, level_3, graduate, entry]}}
item:
  {name: course, table: courses, prefix: CRS-, since: validated_on, categories: {
    subject_area: [computing, accounting, trades, care, arts], award: [certificate, diploma, unaccredited]}}
site:
  {name: campus, table: campuses, since: opened_on, categories: {
    campus_type: [main, community_hall, workshop], borough: [central, riverside, northgate]}}
device:
  {name: kiosk, table: kiosks, prefix: K, software: the student records client, models: [lobby_15, lobby_21, desk_unit]}
events:
  - name: enrolment
    table: enrolments
    prefix: ENR
    timestamp: applied_at
    description: When the learner applied
    completion: {name: decided_at, description: When admissions decided, duration: admission, typical_minutes: 4000}
    valid_statuses: [enrolled, transferred_in]
    pending_status: awaiting_evidence
    invalid_statuses: [withdrawn, course_cancelled]
    categories: {study_mode: [evening, daytime, weekend, blended], intake: [autumn, spring, summer]}
    flags: {is_late: is made after the closing date}
    amount: {name: tuition_fee, description: What the learner is charged, typical: 380, kind: charge}
    quantity: {name: credit_count, unit: credits, typical: 15}
    measurement: {name: guided_learning, unit: hours, typical: 45, small_unit: minutes, factor: 60}
    control_table: funding_returns
    control_system: the funding agency
  - name: exam_sitting
    table: exam_sittings
    timestamp: started_at
    description: When the paper was opened
    completion: {name: ended_at, description: When the invigilator closed it, duration: sitting, typical_minutes: 120}
    valid_statuses: [marked, remarked]
    pending_status: malpractice_review
    invalid_statuses: [absent, voided]
    categories: {exam_format: [on_screen, written, practical], attempt: [first_sit, resit, deferred]}
    flags: {has_extra_time: is given extra time}
    amount: {name: entry_fee, description: What the learner pays to sit, typical: 55, kind: charge}
    quantity: {name: questions_answered, unit: questions, typical: 40}
    control_table: awarding_body_entries
    control_system: the awarding body
  - name: bursary_claim
    table: bursary_claims
    prefix: BUR
    timestamp: claimed_at
    description: When the learner claimed
    completion: {name: assessed_at, description: When it was assessed, duration: assessment, typical_minutes: 7200}
    valid_statuses: [paid, part_paid]
    pending_status: awaiting_receipts
    invalid_statuses: [refused, withdrawn]
    categories: {expense: [travel, childcare, equipment, books], paid_as: [bank_transfer, travel_pass, voucher]}
    flags: {is_hardship: is a hardship case}
    amount: {name: award_amount, description: What the learner is paid, typical: 70, kind: payout}
    quantity: {name: days_attended, unit: days, typical: 8}
    measurement: {name: travelled, unit: km, typical: 95, small_unit: m, factor: 1000}
    control_table: finance_payments
    control_system: the finance office
  - name: study_week
    table: study_weeks
    timestamp: submitted_at
    description: When the learner submitted the week's log
    valid_statuses: [signed_off, amended]
    pending_status: unsigned
    invalid_statuses: [rejected, duplicate]
    categories: {activity: [classroom, placement, self_study], evidence: [register, portfolio, employer_note]}
    flags: {has_support: includes learning support}
    quantity: {name: session_count, unit: sessions, typical: 4}
    measurement: {name: study_time, unit: hours, typical: 11, small_unit: minutes, factor: 60}
    control_table: tutor_registers
    control_system: the tutors' registers
