split: train
organization: a construction equipment hire firm
currency: GBP
account:
  {name: hirer, table: hirers, prefix: H, since: account_opened_on, categories: {
    sector: [groundworks, housebuilding, utilities, events], insurance: [own_policy, damage_waiver, deposit]}}
item:
  {name: machine_type, table: machine_types, prefix: MT, since: added_on, categories: {
    fleet_group: [excavator, dumper, telehandler, access, generator], power: [diesel, electric, hybrid]}}
site:
  {name: yard, table: yards, since: opened_on, categories: {
    division: [southern, midlands, northern], yard_class: [superyard, satellite, on_project]}}
device: {name: pda, table: pdas, prefix: PDA, software: the hire desk app, models: [grip_5, grip_6, tab_r8]}
events:
  - name: hire
    table: hires
    prefix: HC-
    timestamp: on_hired_at
    description: When the machine went on hire
    completion: {name: off_hired_at, description: When it came off hire, duration: hire_period, typical_minutes: 13000}
    valid_statuses: [invoiced, extended]
    pending_status: off_hire_disputed
    invalid_statuses: [cancelled, quote_only]
    categories: {rate_basis: [weekly, daily, long_term], ordered_by: [phone, portal, rep]}
    flags: {is_operated: comes with an operator}
    amount: {name: hire_charge, description: What the hirer pays for the machine, typical: 620, kind: charge}
    quantity: {name: chargeable_days, unit: days, typical: 9}
    measurement: {name: engine_time, unit: hours, typical: 38, small_unit: minutes, factor: 60}
    control_table: telematics_feed
    control_system: the machines' telematics
  - name: haulage_move
    table: haulage_moves
    timestamp: loaded_at
    description: When the machine was chained down
    completion: {name: signed_at, description: When the driver closed the job, duration: haulage, typical_minutes: 85}
    valid_statuses: [delivered, collected]
    pending_status: signature_missing
    invalid_statuses: [wasted_journey, cancelled]
    categories: {lorry: [beavertail, low_loader, crane_lorry], time_slot: [first_drop, morning, anytime]}
    flags: {needs_escort: needs an escort}
    amount: {name: transport_charge, description: What the hirer pays for transport, typical: 135, kind: charge}
    quantity: {name: attachment_count, unit: attachments, typical: 3}
    measurement: {name: hauled, unit: km, typical: 36, small_unit: m, factor: 1000}
    control_table: tachograph_log
    control_system: the tachographs
  - name: breakdown
    table: breakdowns
    prefix: BD
    timestamp: reported_at
    description: When the hirer reported it
    completion: {name: closed_at, description: When the fitter closed it, duration: downtime, typical_minutes: 260}
    valid_statuses: [repaired, exchanged]
    pending_status: awaiting_diagnosis
    invalid_statuses: [misuse, no_fault]
    categories: {fault_area: [hydraulics, electrics, engine, tracks], attended_by: [mobile_fitter, dealer, phone_fix]}
    flags: {stopped_site: stops work on site}
    amount: {name: downtime_credit, description: What the hirer is credited, typical: 90, kind: payout}
    measurement: {name: fitter_time, unit: hours, typical: 4, small_unit: minutes, factor: 60}
    control_table: fault_code_log
    control_system: the engine control unit
  - name: return_check
    table: return_checks
    timestamp: checked_at
    description: When the machine was checked back in
    valid_statuses: [passed, passed_with_notes]
    pending_status: awaiting_photos
    invalid_statuses: [wrong_asset, repeated]
    categories: {cleanliness: [clean, muddy, concrete_splashed], next_step: [ready_line, service, workshop]}
    flags: {has_missing_keys: finds the keys missing}
    quantity: {name: defect_count, unit: defects, typical: 3}
    measurement: {name: fuel_added, unit: litres, typical: 42, small_unit: ml, factor: 1000}
    control_table: bowser_log
    control_system: the fuel bowser
