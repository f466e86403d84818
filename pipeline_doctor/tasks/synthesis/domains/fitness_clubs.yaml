split: train
organization: a chain of fitness clubs
currency: AUD
account:
  {name: member, table: members, prefix: M, since: joined_on, categories: {
    membership: [flexi, annual, off_peak, corporate], age_band: [adult, student, senior]}}
item:
  {name: activity, table: activities, since: timetabled_on, categories: {
    discipline: [strength, cycling, yoga, swimming, boxing], intensity: [moderate, high, gentle]}}
site:
  {name: club, table: clubs, prefix: CLB, since: opened_on, categories: {
    club_format: [full_service, express, boutique], city: [sydney, melbourne, brisbane, perth]}}
device: {name: kiosk, table: kiosks, prefix: KS-, software: the check-in software, models: [stand_10, stand_13, wall_8]}
events:
  - name: workout
    table: workouts
    timestamp: checked_in_at
    description: When the member checked in
    completion: {name: checked_out_at, description: When the member left, duration: visit, typical_minutes: 65}
    valid_statuses: [logged, auto_closed]
    pending_status: unsynced
    invalid_statuses: [tailgated, staff_test]
    categories: {entry_method: [fob, app, reception], floor_area: [gym_floor, studio, pool]}
    flags: {brings_guest: includes a guest}
    quantity: {name: sets_logged, unit: sets, typical: 14}
    measurement: {name: cardio, unit: km, typical: 5, small_unit: m, factor: 1000}
    control_table: turnstile_log
    control_system: the turnstiles
  - name: coaching_session
    table: coaching_sessions
    prefix: PT
    timestamp: started_at
    description: When the trainer started it
    completion: {name: ended_at, description: When the trainer closed it, duration: coaching, typical_minutes: 50}
    valid_statuses: [delivered, late_cancel_charged]
    pending_status: unconfirmed
    invalid_statuses: [rescheduled, trainer_absent]
    categories: {trainer_level: [level_1, level_2, master], session_format: [one_to_one, pair, small_group]}
    flags: {has_body_scan: includes a body scan}
    amount: {name: session_fee, description: What the member pays the club, typical: 78, kind: charge}
    quantity: {name: exercise_count, unit: exercises, typical: 8}
    measurement: {name: coached, unit: minutes, typical: 45, small_unit: seconds, factor: 60}
    control_table: trainer_timesheets
    control_system: the trainers' timesheets
  - name: class_pack
    table: class_packs
    prefix: CP-
    timestamp: bought_at
    description: When the member bought it
    valid_statuses: [active, used_up]
    pending_status: debit_pending
    invalid_statuses: [cooled_off, dishonoured]
    categories: {validity: [three_months, one_month, one_year], paid_by: [direct_debit, card, voucher]}
    flags: {is_shareable: can be shared}
    amount: {name: pack_price, description: What the member pays for the pack, typical: 160, kind: charge}
    quantity: {name: class_credits, unit: classes, typical: 10}
    control_table: debit_settlements
    control_system: the direct debit provider
  - name: cancellation_credit
    table: cancellation_credits
    timestamp: claimed_at
    description: When the member claimed it
    completion:
      {name: decided_at, description: When the club manager decided, duration: approval, typical_minutes: 1600}
    valid_statuses: [credited, refunded]
    pending_status: awaiting_certificate
    invalid_statuses: [declined, duplicate]
    categories:
      credit_reason: [class_cancelled, injury, facility_closed]
      credit_form: [account_balance, card_refund, free_weeks]
    flags: {is_goodwill: is a goodwill gesture}
    amount: {name: credit_amount, description: What the member is credited, typical: 36, kind: payout}
    quantity: {name: classes_missed, unit: classes, typical: 3}
    control_table: billing_adjustments
    control_system: the billing system
