split: validation
organization: a group of livery stables
currency: GBP
account:
  {name: horse_owner, table: horse_owners, prefix: HO, since: joined_on, categories: {
    rider_type: [leisure, competition, syndicate], billing: [monthly, weekly, in_advance]}}
item:
  {name: livery_package, table: livery_packages, since: offered_from, categories: {
    care_level: [full, part, diy, grass], bedding: [shavings, straw, pellets]}}
site:
  {name: yard, table: yards, prefix: YD, since: opened_on, categories: {
    arena: [outdoor, indoor, all_weather_gallop], soil: [clay, chalk, sand]}}
device:
  {name: phone, table: phones, prefix: GR-, software: the yard diary app, models: [groom_5, groom_6, tack_room_tab]}
events:
  - name: feed_round
    table: feed_rounds
    timestamp: fed_at
    description: When the groom made up the day's feeds
    valid_statuses: [eaten, part_eaten]
    pending_status: unticked
    invalid_statuses: [horse_away, entered_twice]
    categories: {forage: [hay, haylage, soaked_hay], ration: [maintenance, conditioning, competition]}
    flags: {has_supplement: includes a supplement}
    amount: {name: feed_charge, description: What the owner pays for the feed, typical: 9, kind: charge}
    quantity: {name: scoop_count, unit: scoops, typical: 4}
    measurement: {name: fed, unit: kg, typical: 10, small_unit: g, factor: 1000}
    control_table: feed_room_sheets
    control_system: the feed room's stock sheets
  - name: schooling_session
    table: schooling_sessions
    prefix: SS
    timestamp: mounted_at
    description: When the rider mounted
    completion: {name: untacked_at, description: When the horse was put away, duration: exercise, typical_minutes: 55}
    valid_statuses: [ridden, lunged]
    pending_status: awaiting_notes
    invalid_statuses: [lame, cancelled]
    categories: {work: [flatwork, jumping, hacking, polework], ridden_by: [groom, head_rider, trainer]}
    flags: {uses_floodlights: needs the floodlights}
    amount: {name: schooling_fee, description: What the owner pays for the session, typical: 32, kind: charge}
    measurement: {name: covered, unit: km, typical: 7, small_unit: m, factor: 1000}
    control_table: girth_sensor_log
    control_system: the girth sensors
  - name: farrier_visit
    table: farrier_visits
    prefix: FV-
    timestamp: tied_up_at
    description: When the horse was brought in
    completion: {name: finished_at, description: When the farrier finished, duration: shoeing, typical_minutes: 60}
    valid_statuses: [shod, trimmed]
    pending_status: invoice_awaited
    invalid_statuses: [would_not_stand, postponed]
    categories: {shoe_type: [steel, aluminium, remedial], fitting: [hot, cold, glued]}
    flags: {needs_stud_holes: needs stud holes}
    amount: {name: farrier_charge, description: What the owner pays for the visit, typical: 105, kind: charge}
    quantity: {name: hoof_count, unit: hooves, typical: 4}
    control_table: farrier_daybook
    control_system: the farrier's daybook
  - name: turnout
    table: turnouts
    timestamp: led_out_at
    description: When the horse was led out
    completion:
      {name: brought_in_at, description: When the diary entry was closed, duration: grazing, typical_minutes: 420}
    valid_statuses: [grazed, brought_in_early]
    pending_status: unticked
    invalid_statuses: [box_rest, field_waterlogged]
    categories: {paddock: [herd, individual, all_weather], rug: [unrugged, lightweight, heavyweight, fly_sheet]}
    flags: {wears_muzzle: needs a grazing muzzle}
    quantity: {name: welfare_checks, unit: checks, typical: 3}
    measurement: {name: roamed, unit: km, typical: 4, small_unit: m, factor: 1000}
    control_table: gate_tag_log
    control_system: the tag readers on the gates
