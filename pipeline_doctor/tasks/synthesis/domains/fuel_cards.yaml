split: train
organization: a fuel card issuer for truck fleets
currency: EUR
account:
  {name: fleet, table: fleets, prefix: FL, since: contracted_on, categories: {
    fleet_size: [small, medium, large, owner_driver], security: [deposit, bank_guarantee, unsecured]}}
item:
  {name: card_product, table: card_products, since: launched_on, categories: {
    pricing: [list_price, weekly_fixed, pump_price], acceptance: [national, international, own_network]}}
site:
  {name: truck_stop, table: truck_stops, prefix: TS-, since: affiliated_on, categories: {
    corridor: [rhine_alpine, baltic, atlantic, danube], forecourt: [staffed, unmanned, bunker]}}
device:
  {name: card_reader, table: card_readers, prefix: RD, software: the payment kernel, models: [outdoor_p3, outdoor_p5,
    indoor_c2]}
events:
  - name: fuelling
    table: fuellings
    timestamp: authorised_at
    description: When the card was authorised
    completion: {name: captured_at, description: When the terminal closed it, duration: fuelling, typical_minutes: 12}
    valid_statuses: [cleared, cleared_offline]
    pending_status: velocity_check
    invalid_statuses: [declined, reversed]
    categories: {fuel_grade: [diesel, renewable_diesel, premium_diesel], pump_lane: [high_speed, standard, satellite]}
    flags: {has_odometer: comes with an odometer reading}
    amount: {name: fuel_amount, description: What the fleet pays for the fuel, typical: 540, kind: charge}
    measurement: {name: dispensed, unit: litres, typical: 340, small_unit: ml, factor: 1000}
    control_table: wet_stock_log
    control_system: the tank gauges
  - name: parking_stay
    table: parking_stays
    prefix: PK
    timestamp: entered_at
    description: When the truck entered
    completion: {name: left_at, description: When the truck left, duration: rest, typical_minutes: 640}
    valid_statuses: [billed, billed_manually]
    pending_status: exit_missing
    invalid_statuses: [turned_away, grace_period]
    categories: {security_level: [fenced, guarded, open], rest_type: [daily, weekly, short_break]}
    flags: {uses_reefer_power: uses a reefer socket}
    amount: {name: parking_charge, description: What the fleet pays for the bay, typical: 26, kind: charge}
    measurement: {name: shore_power, unit: kwh, typical: 22, small_unit: wh, factor: 1000}
    control_table: barrier_log
    control_system: the entry barrier
  - name: truck_wash
    table: truck_washes
    timestamp: paid_at
    description: When the card was presented
    valid_statuses: [washed, rewashed]
    pending_status: voucher_unused
    invalid_statuses: [machine_fault, cancelled]
    categories: {programme: [exterior, chassis, tank_interior], combination: [tractor_trailer, tractor_only, rigid]}
    flags: {needs_certificate: needs a cleaning certificate}
    amount: {name: wash_charge, description: What the fleet pays for the wash, typical: 68, kind: charge}
    quantity: {name: axle_count, unit: axles, typical: 5}
    measurement: {name: water, unit: litres, typical: 420, small_unit: ml, factor: 1000}
    control_table: gantry_cycles
    control_system: the wash gantry
  - name: duty_refund
    table: duty_refunds
    prefix: DRF
    timestamp: filed_at
    description: When the receipts were submitted
    completion: {name: decided_at, description: When the tax office decided, duration: recovery, typical_minutes: 42000}
    valid_statuses: [refunded, prefinanced]
    pending_status: queried
    invalid_statuses: [rejected, time_barred]
    categories: {tax_type: [excise, vat, carbon_levy], filing_period: [quarterly, monthly, annual]}
    flags: {is_foreign: is filed abroad}
    amount: {name: refund_amount, description: What the fleet gets back, typical: 310, kind: payout}
    quantity: {name: receipt_count, unit: receipts, typical: 7}
    measurement: {name: eligible, unit: litres, typical: 2200, small_unit: ml, factor: 1000}
    control_table: tax_office_notices
    control_system: the tax office
