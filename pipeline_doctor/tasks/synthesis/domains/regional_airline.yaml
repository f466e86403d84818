split: train
organization: a regional airline
currency: CAD
account:
  {name: traveller, table: travellers, prefix: FF, since: enrolled_on, categories: {
    elite_tier: [base, silver, gold], travel_purpose: [leisure, business, crew_rotation, medical]}}
item:
  {name: fare_product, table: fare_products, since: filed_on, categories: {
    fare_family: [basic, standard, flex], route_group: [trunk, northern, transborder]}}
site:
  {name: airport, table: airports, prefix: STN, since: served_since, categories: {
    station_class: [hub, spoke, remote_strip], handled_by: [own_staff, contractor, partner_airline]}}
device:
  {name: workstation, table: workstations, prefix: WS, software: the departure control client, models: [counter_c3,
    kiosk_k4, gate_mobile]}
events:
  - name: ticket
    table: tickets
    prefix: ET
    timestamp: issued_at
    description: When it was issued
    valid_statuses: [flown, open_for_travel]
    pending_status: schedule_change
    invalid_statuses: [voided, refunded]
    categories:
      trip_type: [round_trip, one_way, multi_city]
      form_of_payment: [card, travel_credit, corporate_account]
    flags: {has_infant: includes an infant}
    amount: {name: base_fare, description: What the traveller pays for the flights, typical: 390, kind: charge}
    quantity: {name: coupon_count, unit: coupons, typical: 3}
    measurement: {name: itinerary, unit: km, typical: 1400, small_unit: m, factor: 1000}
    control_table: settlement_records
    control_system: the ticket settlement plan
  - name: bag_drop
    table: bag_drops
    timestamp: tagged_at
    description: When the bags were tagged
    completion: {name: closed_at, description: When the bag record was closed, duration: handling, typical_minutes: 210}
    valid_statuses: [claimed, forwarded]
    pending_status: tracing
    invalid_statuses: [offloaded, tag_voided]
    categories: {bag_type: [suitcase, cooler, sports_gear, toolbox], drop_point: [counter, self_service, gate]}
    flags: {is_overweight: is overweight}
    amount: {name: baggage_fee, description: What the traveller pays for the bags, typical: 55, kind: charge}
    quantity: {name: piece_count, unit: pieces, typical: 3}
    measurement: {name: checked, unit: kg, typical: 31, small_unit: g, factor: 1000}
    control_table: reconciliation_scans
    control_system: the baggage reconciliation system
  - name: disruption_claim
    table: disruption_claims
    prefix: DC-
    timestamp: lodged_at
    description: When the traveller lodged it
    completion: {name: decided_at, description: When it was decided, duration: assessment, typical_minutes: 19000}
    valid_statuses: [paid, paid_as_credit]
    pending_status: with_regulator
    invalid_statuses: [denied, withdrawn]
    categories: {disruption: [delay, cancellation, denied_boarding], cause: [mechanical, crew, weather]}
    flags: {needed_hotel: includes a hotel night}
    amount: {name: compensation, description: What the traveller is paid, typical: 400, kind: payout}
    measurement: {name: arrival_delay, unit: hours, typical: 6, small_unit: minutes, factor: 60}
    control_table: movement_messages
    control_system: flight operations
  - name: assistance_request
    table: assistance_requests
    prefix: SSR
    timestamp: met_at
    description: When an agent met the traveller
    completion:
      {name: handed_over_at, description: When the agent closed the request, duration: escort, typical_minutes: 35}
    valid_statuses: [provided, provided_late]
    pending_status: unconfirmed
    invalid_statuses: [declined, no_show]
    categories:
      assistance: [wheelchair, unaccompanied_minor, visual, medical_oxygen]
      journey_stage: [departure, arrival, connection]
    flags: {needs_lift: needs a boarding lift}
    quantity: {name: handoff_count, unit: handoffs, typical: 3}
    measurement: {name: escorted, unit: m, typical: 450, small_unit: cm, factor: 100}
    control_table: handler_job_log
    control_system: the ground handler
