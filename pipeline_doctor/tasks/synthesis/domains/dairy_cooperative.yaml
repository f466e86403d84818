split: train
organization: a dairy farmers' cooperative
currency: EUR
account:
  {name: farm, table: farms, since: member_since, categories: {
    herd_size: [medium, small, large], farming_system: [grazing, housed, robotic]}}
item:
  {name: milk_pool, table: milk_pools, prefix: MP, since: established_on, categories: {
    certification: [conventional, pasture, organic], end_use: [cheese, liquid, powder, butter]}}
site:
  {name: creamery, table: creameries, prefix: CR, since: commissioned_on, categories: {
    catchment: [lowland, upland, coastal], intake_type: [full_plant, reload_point, seasonal]}}
device:
  {name: logger, table: loggers, prefix: LG-, software: the logger firmware, models: [cab_100, cab_200, bay_fixed]}
events:
  - name: collection
    table: collections
    timestamp: pumped_at
    description: When the bulk tank was pumped out
    completion:
      {name: unloaded_at, description: When the tanker reached the intake, duration: haul, typical_minutes: 170}
    valid_statuses: [accepted, downgraded]
    pending_status: awaiting_lab
    invalid_statuses: [antibiotic_failure, too_warm]
    categories: {pickup_round: [morning, evening, night], frequency: [alternate_day, daily, extra]}
    flags: {is_sampled: is sampled for butterfat}
    amount: {name: milk_payment, description: What the farm is paid, typical: 1500, kind: payout}
    quantity: {name: milkings, unit: milkings, typical: 4}
    measurement: {name: volume, unit: litres, typical: 3400, small_unit: ml, factor: 1000}
    control_table: intake_meter_log
    control_system: the intake flow meter
  - name: milk_recording
    table: milk_recordings
    prefix: MR
    timestamp: sampled_at
    description: When the cows were sampled
    completion:
      {name: reported_at, description: When the laboratory reported, duration: analysis, typical_minutes: 2600}
    valid_statuses: [reported, retested]
    pending_status: query_raised
    invalid_statuses: [spoiled, mislabelled]
    categories: {test_panel: [cell_count, constituents, pregnancy, disease], sampled_by: [farmer, technician, robot]}
    flags: {is_urgent: is marked urgent}
    amount: {name: recording_fee, description: What the farm pays for the tests, typical: 140, kind: charge}
    quantity: {name: cows_sampled, unit: cows, typical: 58}
    control_table: analyser_runs
    control_system: the milk analyser
  - name: whey_delivery
    table: whey_deliveries
    prefix: WD-
    timestamp: loaded_at
    description: When the feed whey was loaded
    valid_statuses: [delivered, part_delivered]
    pending_status: docket_query
    invalid_statuses: [refused, cancelled]
    categories: {whey_type: [sweet, acid, permeate], haulage: [backload, dedicated, farm_collects]}
    flags: {is_concentrated: is concentrated}
    amount: {name: feed_charge, description: What the farm pays for the whey, typical: 190, kind: charge}
    measurement: {name: net_weight, unit: tonnes, typical: 12, small_unit: kg, factor: 1000}
    control_table: weighbridge_tickets
    control_system: the weighbridge
  - name: tank_wash
    table: tank_washes
    timestamp: started_at
    description: When the wash after the farm's load began
    completion: {name: drained_at, description: When the tanker was drained, duration: wash, typical_minutes: 35}
    valid_statuses: [passed, passed_on_repeat]
    pending_status: swab_pending
    invalid_statuses: [aborted, test_cycle]
    categories: {programme: [caustic, acid, rinse_only], wash_bay: [bay_a, bay_b, outdoor]}
    flags: {follows_rejection: follows a rejected load}
    quantity: {name: rinse_count, unit: rinses, typical: 3}
    measurement: {name: water, unit: litres, typical: 900, small_unit: ml, factor: 1000}
    control_table: dosing_log
    control_system: the chemical dosing unit
