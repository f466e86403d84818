split: train
organization: a group of resort hotels
currency: EUR
account:
  {name: guest, table: guests, prefix: G, since: first_stayed_on, categories: {
    guest_type: [leisure, business, group, tour], loyalty_status: [member, silver, gold]}}
item:
  {name: package, table: packages, prefix: PK, since: on_sale_from, categories: {
    board: [breakfast, half_board, all_inclusive, room_only], room_class: [standard, sea_view, suite]}}
site:
  {name: resort, table: resorts, since: opened_on, categories: {
    destination: [algarve, crete, mallorca, sardinia], positioning: [family, adults_only, luxury]}}
device:
  {name: terminal, table: terminals, prefix: TRM, software: the property management client, models: [desk_14,
    tablet_10, kiosk_22]}
events:
  - name: stay
    table: stays
    prefix: RES-
    timestamp: checked_in_at
    description: When the guest checked in
    completion:
      {name: folio_closed_at, description: When the folio was closed, duration: occupancy, typical_minutes: 6500}
    valid_statuses: [checked_out, left_early]
    pending_status: balance_open
    invalid_statuses: [walked, house_use]
    categories: {booked_via: [direct, travel_site, tour_operator], rate_type: [flexible, advance_purchase, negotiated]}
    flags: {has_extra_bed: needs an extra bed}
    amount: {name: room_revenue, description: What the guest pays for the room, typical: 780, kind: charge}
    quantity: {name: nights, unit: nights, typical: 5}
    control_table: door_lock_audit
    control_system: the door locks
  - name: dining_check
    table: dining_checks
    timestamp: opened_at
    description: When the table was seated
    completion: {name: settled_at, description: When the check was closed, duration: dining, typical_minutes: 80}
    valid_statuses: [paid, charged_to_room]
    pending_status: queried
    invalid_statuses: [voided, staff_meal]
    categories: {outlet: [buffet, grill, pool_bar, room_service], meal_period: [dinner, lunch, breakfast]}
    flags: {is_private: is served in a private room}
    amount: {name: check_total, description: What the guest pays for the meal, typical: 74, kind: charge}
    quantity: {name: covers, unit: covers, typical: 3}
    control_table: kitchen_tickets
    control_system: the kitchen display
  - name: spa_visit
    table: spa_visits
    prefix: SPA
    timestamp: arrived_at
    description: When the guest arrived at the spa
    valid_statuses: [completed, shortened]
    pending_status: unsigned
    invalid_statuses: [no_show, cancelled]
    categories: {therapy: [massage, facial, thermal_circuit, wrap], booked_through: [concierge, spa_reception, app]}
    flags: {is_for_couple: is for a couple}
    amount: {name: spa_charge, description: What the guest pays for the visit, typical: 105, kind: charge}
    measurement: {name: treatment_time, unit: minutes, typical: 65, small_unit: seconds, factor: 60}
    control_table: therapist_diaries
    control_system: the therapists' diaries
  - name: room_clean
    table: room_cleans
    timestamp: entered_at
    description: When housekeeping entered the room
    completion: {name: released_at, description: When the room was released, duration: servicing, typical_minutes: 30}
    valid_statuses: [inspected, self_checked]
    pending_status: awaiting_inspection
    invalid_statuses: [do_not_disturb, declined]
    categories: {service_type: [stayover, departure, turndown], team: [in_house, agency, trainee]}
    flags: {has_minibar_refill: includes a minibar refill}
    quantity: {name: linen_pieces, unit: linen pieces, typical: 11}
    measurement: {name: linen, unit: kg, typical: 6, small_unit: g, factor: 1000}
    control_table: staff_key_log
    control_system: the staff key cards
