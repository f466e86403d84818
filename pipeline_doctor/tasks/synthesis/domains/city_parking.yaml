split: train
organization: a city parking authority
currency: GBP
account:
  {name: motorist, table: motorists, since: registered_on, categories: {
    residency: [resident, commuter, visitor, business], emissions_band: [standard, low, zero, high]}}
item:
  {name: tariff, table: tariffs, prefix: T, since: adopted_on, categories: {
    stay_class: [short_stay, long_stay, overnight], vehicle_type: [car, van, motorcycle, coach]}}
site:
  {name: car_park, table: car_parks, prefix: CP, since: opened_on, categories: {
    layout: [surface, multi_storey, underground], ward: [old_town, harbour, station_quarter, westfield]}}
device:
  {name: pay_station, table: pay_stations, prefix: PS-, software: the pay station firmware, models: [solar_2, mains_3,
    touch_5]}
events:
  - name: parking_stay
    table: parking_stays
    timestamp: entered_at
    description: When the vehicle entered
    completion: {name: exited_at, description: When the vehicle left, duration: dwell, typical_minutes: 150}
    valid_statuses: [paid, paid_on_exit]
    pending_status: plate_unmatched
    invalid_statuses: [drive_through, engineer_test]
    categories: {paid_with: [contactless, app, coins], bay: [standard, accessible, charging, family]}
    flags: {is_event_day: falls on an event day}
    amount: {name: parking_fee, description: What the motorist pays, typical: 8, kind: charge}
    measurement: {name: paid_time, unit: hours, typical: 4, small_unit: minutes, factor: 60}
    control_table: plate_reads
    control_system: the number plate cameras
  - name: permit_sale
    table: permit_sales
    prefix: PM
    timestamp: issued_at
    description: When the permit was issued
    valid_statuses: [active, expired]
    pending_status: awaiting_proof
    invalid_statuses: [revoked, misprinted]
    categories: {permit_type: [season, visitor_book, trade], permit_format: [virtual, paper, windscreen_tag]}
    flags: {is_second_vehicle: covers a second vehicle}
    amount: {name: permit_price, description: What the motorist pays for the permit, typical: 95, kind: charge}
    quantity: {name: days_covered, unit: days, typical: 30}
    control_table: income_ledger
    control_system: the council's income system
  - name: penalty_payment
    table: penalty_payments
    prefix: PCN
    timestamp: tendered_at
    description: When the motorist paid the notice
    completion:
      {name: reconciled_at, description: When the back office reviewed it, duration: reconciliation,
        typical_minutes: 1400}
    valid_statuses: [cleared, part_paid]
    pending_status: under_appeal
    invalid_statuses: [bounced, notice_cancelled]
    categories:
      contravention: [overstay, no_ticket, outside_bay, restricted_bay]
      issued_by: [warden, camera, patrol_car]
    flags: {was_clamped: follows a clamping}
    amount: {name: penalty_amount, description: What the motorist pays for the notice, typical: 50, kind: charge}
    quantity: {name: days_outstanding, unit: days, typical: 12}
    control_table: enforcement_cases
    control_system: the enforcement contractor
  - name: refund_request
    table: refund_requests
    timestamp: lodged_at
    description: When the motorist lodged it
    completion: {name: decided_at, description: When it was decided, duration: decision, typical_minutes: 5700}
    valid_statuses: [refunded, credited]
    pending_status: awaiting_evidence
    invalid_statuses: [refused, withdrawn]
    categories:
      ground: [machine_fault, paid_twice, closure, wrong_plate]
      refund_route: [card, bank_transfer, account_credit]
    flags: {has_ticket: comes with the ticket}
    amount: {name: refund_due, description: What the motorist gets back, typical: 12, kind: payout}
    measurement: {name: unused_time, unit: hours, typical: 5, small_unit: minutes, factor: 60}
    control_table: acquirer_refunds
    control_system: the card acquirer
