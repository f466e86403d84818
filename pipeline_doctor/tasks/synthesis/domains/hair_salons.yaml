split: test
organization: a chain of hair salons
currency: AUD
account:
  {name: client, table: clients, since: first_visited_on, categories: {
    hair_type: [straight, wavy, curly, coily], visit_pattern: [regular, occasional, lapsed]}}
item:
  {name: service, table: services, prefix: SVC, since: on_menu_from, categories: {
    service_group: [cut, colour, styling, treatment], stylist_level: [senior, emerging, director]}}
site:
  {name: salon, table: salons, prefix: SL, since: opened_on, categories: {
    location: [shopping_centre, high_street, department_store], tenure: [company, franchise, chair_rental]}}
device: {name: tablet, table: tablets, prefix: TB, software: the salon app, models: [desk_13, trolley_8, mirror_21]}
events:
  - name: appointment
    table: appointments
    timestamp: seated_at
    description: When the client was seated
    completion: {name: checked_out_at, description: When the bill was closed, duration: chair_time, typical_minutes: 75}
    valid_statuses: [finished, redone]
    pending_status: unpaid
    invalid_statuses: [no_show, late_cancellation]
    categories: {booked_by: [rebooking, online, phone, walk_in], hair_length: [medium, long, short]}
    flags: {requests_stylist: names a stylist}
    amount: {name: service_total, description: What the client pays for the appointment, typical: 110, kind: charge}
    measurement: {name: stylist_time, unit: minutes, typical: 60, small_unit: seconds, factor: 60}
    control_table: card_settlements
    control_system: the card terminal
  - name: colour_mix
    table: colour_mixes
    prefix: MIX-
    timestamp: mixed_at
    description: When the first bowl was mixed
    completion:
      {name: rinsed_at, description: When the colour was rinsed or discarded, duration: development,
        typical_minutes: 40}
    valid_statuses: [applied, remixed]
    pending_status: patch_test_due
    invalid_statuses: [discarded, scale_test]
    categories: {colour_type: [permanent, demi, lightener, toner], technique: [regrowth, foils, balayage, all_over]}
    flags: {has_bond_builder: includes a bond builder}
    amount: {name: product_cost, description: What the colour cost the salon, typical: 18, kind: value}
    quantity: {name: bowl_count, unit: bowls, typical: 3}
    measurement: {name: dispensed, unit: g, typical: 95, small_unit: mg, factor: 1000}
    control_table: colour_scale_log
    control_system: the colour bar's scale
  - name: extension_fitting
    table: extension_fittings
    prefix: EX
    timestamp: sectioned_at
    description: When the hair was sectioned
    completion: {name: blended_at, description: When the stylist finished, duration: fitting, typical_minutes: 170}
    valid_statuses: [fitted, refitted]
    pending_status: deposit_only
    invalid_statuses: [shade_mismatch, cancelled]
    categories: {attachment: [tape, weft, keratin_bond, micro_ring], hair_source: [new, reused, client_supplied]}
    flags: {is_custom_coloured: is custom-coloured}
    amount: {name: fitting_price, description: What the client pays for the extensions, typical: 680, kind: charge}
    quantity: {name: strand_count, unit: strands, typical: 40}
    measurement: {name: hair_weight, unit: g, typical: 110, small_unit: mg, factor: 1000}
    control_table: stock_room_log
    control_system: the stock room
  - name: ponytail_donation
    table: ponytail_donations
    timestamp: cut_at
    description: When the ponytails were cut
    valid_statuses: [posted, accepted]
    pending_status: unmeasured
    invalid_statuses: [too_short, damp]
    categories: {hair_history: [untreated, coloured, grey], destined_for: [wigs, oil_booms, training_heads]}
    flags: {is_sponsored: is sponsored}
    quantity: {name: ponytail_count, unit: ponytails, typical: 4}
    measurement: {name: donated, unit: g, typical: 85, small_unit: mg, factor: 1000}
    control_table: wigmaker_receipts
    control_system: the wigmaker
