split: train
organization: a ride-hailing service
currency: USD
account:
  {name: driver, table: drivers, prefix: drv_, since: approved_on, categories: {
    driver_tier: [blue, gold, platinum], vehicle_source: [owned, rented, fleet_partner]}}
item:
  {name: ride_product, table: ride_products, since: launched_on, categories: {
    service_level: [economy, comfort, xl, luxury], dispatch_mode: [on_demand, scheduled, shared]}}
site:
  {name: zone, table: zones, since: live_on, categories: {
    zone_kind: [downtown, suburb, airport, stadium], metro: [lakeside, bay_area, valley, gulf]}}
device:
  {name: phone, table: phones, prefix: dev_, software: the driver app, models: [android_mid, android_flagship,
    ios_standard]}
events:
  - name: ride
    table: rides
    prefix: r_
    timestamp: accepted_at
    description: When the driver accepted it
    completion: {name: ended_at, description: When it ended, duration: ride_time, typical_minutes: 24}
    valid_statuses: [completed, fare_adjusted]
    pending_status: fraud_review
    invalid_statuses: [rider_cancelled, driver_cancelled]
    categories: {payment_method: [card, wallet, business_profile], matched_by: [nearest, queue, back_to_back]}
    flags: {is_surge: is priced at surge, has_toll: crosses a toll}
    amount: {name: driver_earnings, description: What the driver earns, typical: 17, kind: payout}
    measurement: {name: trip, unit: km, typical: 11, small_unit: m, factor: 1000}
    control_table: rider_receipts
    control_system: the rider billing service
  - name: shift
    table: shifts
    timestamp: online_at
    description: When the driver went online
    completion:
      {name: offline_at, description: When the driver went offline, duration: online_time, typical_minutes: 330}
    valid_statuses: [signed_off, auto_signed_off]
    pending_status: gps_gap
    invalid_statuses: [spoofed, test_account]
    categories: {daypart: [evening, morning, midday, overnight], start_mode: [open, destination_filter, airport_queue]}
    flags: {hit_hours_limit: reaches the driving-time limit}
    quantity: {name: offers_received, unit: offers, typical: 21}
    measurement: {name: driven, unit: km, typical: 140, small_unit: m, factor: 1000}
    control_table: dispatch_heartbeats
    control_system: the dispatch service
  - name: vehicle_rental
    table: vehicle_rentals
    prefix: vr_
    timestamp: picked_up_at
    description: When the driver took the car
    completion: {name: closed_at, description: When the rental was closed, duration: rental, typical_minutes: 9500}
    valid_statuses: [returned, renewed]
    pending_status: damage_review
    invalid_statuses: [cancelled, failed_deposit]
    categories: {powertrain: [hybrid, electric, gasoline], protection: [basic, standard, full]}
    flags: {is_returned_late: is returned late}
    amount: {name: rental_charge, description: What the driver pays for the car, typical: 260, kind: charge}
    quantity: {name: rental_days, unit: days, typical: 7}
    measurement: {name: odometer_gain, unit: km, typical: 1200, small_unit: m, factor: 1000}
    control_table: lot_gate_log
    control_system: the rental lot's gate
  - name: quest
    table: quests
    timestamp: achieved_at
    description: When the driver reached the target
    valid_statuses: [paid, paid_manually]
    pending_status: verifying
    invalid_statuses: [clawed_back, ineligible]
    categories: {quest_type: [ride_count, streak, guarantee], quest_window: [weekday, weekend, holiday]}
    flags: {is_targeted: is offered by invitation}
    amount: {name: bonus, description: What the driver is awarded, typical: 55, kind: payout}
    quantity: {name: qualifying_rides, unit: rides, typical: 25}
    control_table: incentive_ledger
    control_system: the incentives ledger
