split: validation
organization: a group of funeral directors
currency: GBP
account:
  {name: family, table: families, prefix: FAM, since: first_instructed_on, categories: {
    funding: [private, prepaid_plan, estate, public_health],
    referred_by: [previous_funeral, care_home, hospice, website]}}
item:
  {name: funeral_package, table: funeral_packages, since: offered_from, categories: {
    disposition: [cremation, burial, natural_burial], package_level: [traditional, simple, bespoke]}}
site:
  {name: funeral_home, table: funeral_homes, prefix: FH, since: established_on, categories: {
    facilities: [chapel_of_rest, full_mortuary, arranging_office], area: [coast, county_town, dales]}}
device:
  {name: tablet, table: tablets, prefix: TB-, software: the arrangement app, models: [office_11, office_13, vehicle_8]}
events:
  - name: transfer
    table: transfers
    timestamp: called_at
    description: When the first call came in
    completion:
      {name: closed_at, description: When the crew closed the call, duration: attendance, typical_minutes: 130}
    valid_statuses: [in_care, handed_over]
    pending_status: coroner_hold
    invalid_statuses: [stood_down, duplicate_call]
    categories: {place_of_death: [hospital, home, care_home, hospice], vehicle: [private_ambulance, estate_car, hearse]}
    flags: {is_out_of_hours: is made out of hours}
    amount: {name: transfer_fee, description: What the family pays for the transfer, typical: 240, kind: charge}
    measurement: {name: driven, unit: km, typical: 28, small_unit: m, factor: 1000}
    control_table: mortuary_register
    control_system: the mortuary register
  - name: ceremony
    table: ceremonies
    prefix: CER
    timestamp: starts_at
    description: When the cortege was due to leave
    completion:
      {name: ended_at, description: When the director closed the diary entry, duration: ceremony, typical_minutes: 110}
    valid_statuses: [held, held_late]
    pending_status: paperwork_outstanding
    invalid_statuses: [postponed, cancelled]
    categories: {officiant: [celebrant, minister, family_led], venue: [crematorium, church, graveside]}
    flags: {is_webcast: is webcast, has_limousine: includes a limousine}
    amount: {name: professional_fee, description: What the family pays for the ceremony, typical: 2300, kind: charge}
    quantity: {name: bearer_count, unit: bearers, typical: 4}
    measurement: {name: cortege, unit: km, typical: 14, small_unit: m, factor: 1000}
    control_table: venue_diaries
    control_system: the crematoria and churches
  - name: memorial_order
    table: memorial_orders
    prefix: MO-
    timestamp: ordered_at
    description: When the family approved the wording
    completion:
      {name: closed_at, description: When the mason closed the order, duration: masonry, typical_minutes: 40000}
    valid_statuses: [fixed, collected]
    pending_status: awaiting_permit
    invalid_statuses: [cancelled, recut]
    categories: {stone: [granite, marble, slate], lettering: [gilded, painted, raised_lead]}
    flags: {has_portrait: includes a portrait}
    amount: {name: memorial_price, description: What the family pays for the memorial, typical: 1100, kind: charge}
    quantity: {name: letter_count, unit: letters, typical: 60}
    measurement: {name: stone_weight, unit: kg, typical: 95, small_unit: g, factor: 1000}
    control_table: mason_invoices
    control_system: the stonemason
  - name: chapel_visit
    table: chapel_visits
    timestamp: arrived_at
    description: When the family arrived
    valid_statuses: [attended, extended]
    pending_status: unconfirmed
    invalid_statuses: [not_attended, rebooked]
    categories: {visit_type: [viewing, vigil, washing_and_dressing], room: [small_chapel, large_chapel, family_room]}
    flags: {is_accompanied: is accompanied by a director}
    quantity: {name: visitor_count, unit: visitors, typical: 4}
    measurement: {name: room_time, unit: minutes, typical: 40, small_unit: seconds, factor: 60}
    control_table: visitor_book
    control_system: the visitors' book
