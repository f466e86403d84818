split: train
organization: a cinema chain
currency: EUR
account:
  {name: patron, table: patrons, since: signed_up_on, categories: {
    scheme: [free_club, unlimited, student, senior], contact_preference: [email, app, post]}}
item:
  {name: film, table: films, prefix: F, since: released_on, categories: {
    genre: [action, family, comedy, horror, arthouse], certificate: [age_12, all_ages, age_16, age_18]}}
site:
  {name: cinema, table: cinemas, prefix: CIN, since: opened_on, categories: {
    cinema_type: [multiplex, city_centre, boutique], catchment: [capital, regional_city, small_town]}}
device:
  {name: till, table: tills, prefix: TL-, software: the box office software, models: [counter_15, kiosk_27, usher_pad]}
events:
  - name: booking
    table: bookings
    prefix: BK
    timestamp: booked_at
    description: When the seats were sold
    valid_statuses: [admitted, unscanned]
    pending_status: payment_pending
    invalid_statuses: [exchanged, abandoned]
    categories: {screen_format: [standard, large_format, three_d], showtime: [evening, matinee, late]}
    flags: {has_recliner: is for recliner seats}
    amount: {name: ticket_total, description: What the patron pays for the seats, typical: 31, kind: charge}
    quantity: {name: seat_count, unit: seats, typical: 3}
    control_table: distributor_returns
    control_system: the box office reporting service
  - name: snack_order
    table: snack_orders
    timestamp: ordered_at
    description: When the patron ordered
    completion: {name: closed_at, description: When the counter closed it, duration: service, typical_minutes: 10}
    valid_statuses: [served, served_to_seat]
    pending_status: unclaimed
    invalid_statuses: [voided, training_mode]
    categories: {order_type: [combo, popcorn, hot_food, bar], paid_by: [card, cash, points]}
    flags: {has_souvenir_cup: includes a souvenir cup}
    amount: {name: snack_total, description: What the patron pays for food and drink, typical: 17, kind: charge}
    quantity: {name: item_count, unit: items, typical: 3}
    measurement: {name: drinks_poured, unit: dl, typical: 9, small_unit: ml, factor: 100}
    control_table: kitchen_screen_log
    control_system: the kitchen screen
  - name: private_screening
    table: private_screenings
    prefix: PS-
    timestamp: doors_at
    description: When the doors opened
    completion: {name: cleared_at, description: When the auditorium was cleared, duration: hire, typical_minutes: 170}
    valid_statuses: [screened, overran]
    pending_status: deposit_only
    invalid_statuses: [cancelled, key_not_delivered]
    categories: {occasion: [birthday, corporate, school], auditorium: [small, medium, main]}
    flags: {has_catering: includes catering}
    amount: {name: hire_fee, description: What the patron pays for the auditorium, typical: 520, kind: charge}
    quantity: {name: guest_count, unit: guests, typical: 34}
    measurement: {name: projection, unit: minutes, typical: 125, small_unit: seconds, factor: 60}
    control_table: projector_playlog
    control_system: the projection server
  - name: readmission
    table: readmissions
    timestamp: complained_at
    description: When the patron complained
    completion:
      {name: settled_at, description: When the duty manager settled it, duration: handling, typical_minutes: 25}
    valid_statuses: [refunded, voucher_issued]
    pending_status: referred
    invalid_statuses: [refused, duplicate]
    categories: {complaint: [sound, picture, disturbance, temperature], raised_with: [usher, box_office, manager]}
    flags: {show_was_stopped: follows a stopped show}
    amount: {name: refund_value, description: What the patron gets back, typical: 24, kind: payout}
    quantity: {name: tickets_affected, unit: tickets, typical: 3}
    control_table: duty_reports
    control_system: the duty manager's report
