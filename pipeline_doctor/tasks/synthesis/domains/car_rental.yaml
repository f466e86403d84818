split: train
organization: a car rental company
currency: EUR
account:
  {name: renter, table: renters, since: first_rented_on, categories: {
    renter_type: [leisure, corporate, replacement], loyalty_level: [classic, silver, elite]}}
item:
  {name: car_class, table: car_classes, prefix: CC, since: on_fleet_since, categories: {
    body: [hatchback, suv, estate, minivan], fuel: [petrol, diesel, hybrid]}}
site:
  {name: branch, table: branches, prefix: BR-, since: opened_on, categories: {
    branch_setting: [airport, city, railway], country: [es, pt, it, de, fr]}}
device:
  {name: handheld, table: handhelds, prefix: HH, software: the check-in app, models: [lane_4, lane_5, counter_pad]}
events:
  - name: rental
    table: rentals
    prefix: RA
    timestamp: checked_out_at
    description: When the car left the lot
    completion: {name: checked_in_at, description: When the agreement was closed, duration: hire, typical_minutes: 5800}
    valid_statuses: [closed, closed_after_hours]
    pending_status: billing_query
    invalid_statuses: [voided, no_show]
    categories: {rate_code: [daily, weekend, weekly, prepaid], booking_source: [website, broker, walk_in]}
    flags: {is_one_way: is one-way, has_extra_driver: names an additional driver}
    amount: {name: time_and_mileage, description: What the renter pays for the car, typical: 230, kind: charge}
    quantity: {name: days_charged, unit: days, typical: 4}
    measurement: {name: driven, unit: km, typical: 520, small_unit: m, factor: 1000}
    control_table: barrier_log
    control_system: the exit barrier
  - name: refuelling
    table: refuellings
    timestamp: pumped_at
    description: When the tank was filled
    valid_statuses: [billed, prepaid]
    pending_status: receipt_query
    invalid_statuses: [waived, wrong_vehicle]
    categories:
      gauge_on_return: [three_quarters, half, quarter, reserve]
      filled_at: [on_site, forecourt, mobile_bowser]
    flags: {needs_additive: needs exhaust additive}
    amount: {name: fuel_charge, description: What the renter pays for the fuel, typical: 48, kind: charge}
    measurement: {name: dispensed, unit: litres, typical: 21, small_unit: ml, factor: 1000}
    control_table: pump_log
    control_system: the fuel pump
  - name: damage_report
    table: damage_reports
    prefix: DR-
    timestamp: found_at
    description: When the damage was found
    completion: {name: assessed_at, description: When it was assessed, duration: assessment, typical_minutes: 4300}
    valid_statuses: [charged, settled]
    pending_status: contested
    invalid_statuses: [pre_existing, wear_and_tear]
    categories: {damage_area: [bumper, wheel, windscreen, door, interior], damage_kind: [scratch, dent, chip, stain]}
    flags: {is_off_road: takes the car off the road}
    amount: {name: damage_charge, description: What the renter is charged for the repair, typical: 340, kind: charge}
    quantity: {name: mark_count, unit: marks, typical: 3}
    measurement: {name: repair_time, unit: hours, typical: 4, small_unit: minutes, factor: 60}
    control_table: camera_arch_scans
    control_system: the camera arch
  - name: turnaround
    table: turnarounds
    timestamp: queued_at
    description: When the returned car joined the wash queue
    completion: {name: ready_at, description: When it left the wash bay, duration: preparation, typical_minutes: 45}
    valid_statuses: [ready, rewashed]
    pending_status: awaiting_check
    invalid_statuses: [skipped, sent_to_workshop]
    categories: {clean_level: [express, standard, deep], crew: [in_house, agency, night]}
    flags: {has_smoke_odour: finds a smell of smoke}
    quantity: {name: checks_done, unit: checks, typical: 12}
    measurement: {name: water, unit: litres, typical: 130, small_unit: ml, factor: 1000}
    control_table: wash_counter_log
    control_system: the car wash
