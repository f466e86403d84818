split: test
organization: a guarding and alarm response company
currency: GBP
account:
  {name: client, table: clients, since: contracted_on, categories: {
    premises: [warehouse, office, building_site, retail_park], risk_rating: [medium, low, high]}}
item:
  {name: service_level, table: service_levels, prefix: SL, since: introduced_on, categories: {
    cover: [nights_and_weekends, round_the_clock, daytime], officer_grade: [standard, supervisor, dog_handler]}}
site:
  {name: control_room, table: control_rooms, prefix: CR, since: certified_on, categories: {
    patch: [city, industrial_belt, rural], room_role: [primary, overflow, standby]}}
device:
  {name: radio, table: radios, prefix: RAD-, software: the guard tour firmware, models: [tour_2, tour_3, bodyworn_x]}
events:
  - name: patrol
    table: patrols
    timestamp: started_at
    description: When the first checkpoint was scanned
    completion: {name: ended_at, description: When the round ended, duration: round, typical_minutes: 30}
    valid_statuses: [completed, checkpoint_missed]
    pending_status: unsynced
    invalid_statuses: [abandoned, training_round]
    categories: {patrol_type: [external, internal, lock_up], made_by: [foot, vehicle, bicycle]}
    flags: {found_insecure: finds a door or window open}
    quantity: {name: checkpoint_count, unit: checkpoints, typical: 14}
    measurement: {name: walked, unit: m, typical: 1300, small_unit: cm, factor: 100}
    control_table: access_control_log
    control_system: the client's access control system
  - name: alarm_response
    table: alarm_responses
    prefix: AR
    timestamp: activated_at
    description: When the alarm signal arrived
    completion:
      {name: cleared_at, description: When the officer cleared the site, duration: response, typical_minutes: 48}
    valid_statuses: [attended, police_attended]
    pending_status: report_due
    invalid_statuses: [stood_down, engineer_test]
    categories: {signal: [intruder, fire, panic, tamper], finding: [false_alarm, user_error, break_in, weather]}
    flags: {used_keys: needs the held keys}
    amount: {name: callout_fee, description: What the client pays for the call-out, typical: 55, kind: charge}
    quantity: {name: zones_checked, unit: zones, typical: 5}
    measurement: {name: driven, unit: km, typical: 12, small_unit: m, factor: 1000}
    control_table: receiving_centre_log
    control_system: the alarm receiving centre
  - name: guard_duty
    table: guard_duties
    prefix: GD-
    timestamp: booked_on_at
    description: When the officer booked on
    completion: {name: booked_off_at, description: When the officer booked off, duration: duty, typical_minutes: 700}
    valid_statuses: [covered, covered_by_relief]
    pending_status: hours_queried
    invalid_statuses: [uncovered, cancelled]
    categories: {post: [gatehouse, reception, camera_room], roster: [permanent, ad_hoc, event]}
    flags: {is_lone_working: is worked alone}
    amount: {name: duty_charge, description: What the client pays for the duty, typical: 215, kind: charge}
    quantity: {name: check_calls, unit: check calls, typical: 11}
    measurement: {name: on_post, unit: hours, typical: 12, small_unit: minutes, factor: 60}
    control_table: check_call_log
    control_system: the automated check-call line
  - name: key_loss_claim
    table: key_loss_claims
    timestamp: lodged_at
    description: When the client lodged it
    valid_statuses: [paid, settled_in_part]
    pending_status: with_insurer
    invalid_statuses: [rejected, keys_found]
    categories: {key_type: [cylinder, master, fob, padlock], lost_during: [patrol, handover, storage]}
    flags: {needs_new_locks: needs the locks changed}
    amount: {name: settlement, description: What the client is paid, typical: 380, kind: payout}
    quantity: {name: lock_count, unit: locks, typical: 6}
    control_table: key_cabinet_audit
    control_system: the electronic key cabinet
