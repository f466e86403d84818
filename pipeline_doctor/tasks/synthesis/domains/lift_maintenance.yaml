split: test
organization: a lift maintenance company
currency: GBP
account:
  {name: building_owner, table: building_owners, prefix: BO-, since: contracted_on, categories: {
    contract_cover: [comprehensive, basic, oil_and_grease], building_use: [residential, office, hospital, station]}}
item:
  {name: lift_model, table: lift_models, prefix: LM, since: supported_since, categories: {
    drive: [traction, machine_room_less, hydraulic], duty: [passenger, goods, firefighting]}}
site:
  {name: service_office, table: service_offices, since: opened_on, categories: {
    territory: [city, suburban, regional], standby_rota: [own, shared, subcontracted]}}
device:
  {name: service_tool, table: service_tools, prefix: ST, software: the service tool firmware, models: [probe_3,
    probe_4, phone_dongle]}
events:
  - name: service_visit
    table: service_visits
    timestamp: isolated_at
    description: When the lift was taken out of service
    completion:
      {name: restored_at, description: When the engineer signed out, duration: maintenance, typical_minutes: 70}
    valid_statuses: [serviced, serviced_with_defects]
    pending_status: report_due
    invalid_statuses: [no_access, rescheduled]
    categories: {module: [doors, machine, shaft, controller], interval: [monthly, quarterly, annual]}
    flags: {needs_two_engineers: needs two engineers}
    amount: {name: visit_fee, description: What the owner pays for the visit, typical: 125, kind: charge}
    quantity: {name: landings_checked, unit: landings, typical: 8}
    measurement: {name: lubricant, unit: g, typical: 150, small_unit: mg, factor: 1000}
    control_table: controller_event_log
    control_system: the lift's controller
  - name: callout
    table: callouts
    prefix: CO
    timestamp: reported_at
    description: When the fault was reported
    completion: {name: closed_at, description: When the call was closed, duration: outage, typical_minutes: 170}
    valid_statuses: [repaired, reset]
    pending_status: left_isolated
    invalid_statuses: [running_on_arrival, duplicate]
    categories:
      fault: [door_operator, levelling, safety_circuit, drive_trip]
      reported_by: [caretaker, autodialler, passenger]
    flags: {has_entrapment: involves a trapped passenger}
    amount: {name: callout_charge, description: What the owner pays for the call-out, typical: 240, kind: charge}
    measurement: {name: engineer_time, unit: minutes, typical: 95, small_unit: seconds, factor: 60}
    control_table: autodialler_log
    control_system: the emergency phone line
  - name: rope_change
    table: rope_changes
    prefix: RC-
    timestamp: slung_at
    description: When the car was slung
    completion: {name: tested_at, description: When the job was closed, duration: reroping, typical_minutes: 900}
    valid_statuses: [handed_back, retensioned]
    pending_status: awaiting_examination
    invalid_statuses: [wrong_ropes, postponed]
    categories: {suspension: [steel_rope, coated_belt, governor_rope], replaced_for: [wear, broken_wires, corrosion]}
    flags: {includes_sheave: includes a new sheave}
    amount: {name: works_price, description: What the owner pays for the work, typical: 4300, kind: charge}
    quantity: {name: rope_count, unit: ropes, typical: 5}
    measurement: {name: installed, unit: m, typical: 210, small_unit: cm, factor: 100}
    control_table: rope_certificates
    control_system: the rope supplier
  - name: load_test
    table: load_tests
    timestamp: tested_at
    description: When the test was run
    valid_statuses: [passed, passed_after_adjustment]
    pending_status: certificate_due
    invalid_statuses: [abandoned, rehearsal]
    categories: {test_type: [brake, safety_gear, overload, buffer], load_source: [test_weights, water_bags, electronic]}
    flags: {is_witnessed: is witnessed by the insurer's surveyor}
    quantity: {name: test_runs, unit: runs, typical: 6}
    measurement: {name: test_load, unit: kg, typical: 790, small_unit: g, factor: 1000}
    control_table: weight_hire_notes
    control_system: the test weight supplier
