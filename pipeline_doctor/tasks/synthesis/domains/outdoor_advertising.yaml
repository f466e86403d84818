split: train
organization: a network of digital billboards
currency: EUR
account:
  {name: advertiser, table: advertisers, prefix: ADV, since: first_booked_on, categories: {
    vertical: [retail, automotive, finance, entertainment, public_sector], bought_via: [agency, direct, programmatic]}}
item:
  {name: ad_format, table: ad_formats, since: rate_carded_on, categories: {
    motion: [static, animated, full_video], orientation: [portrait, landscape, ribbon]}}
site:
  {name: venue, table: venues, prefix: VN-, since: contracted_on, categories: {
    environment: [roadside, rail, mall, airport], footfall_band: [high, medium, landmark]}}
device:
  {name: media_player, table: media_players, prefix: MP-, software: the playout software, models: [box_2, box_4k,
    panel_soc]}
events:
  - name: playout_block
    table: playout_blocks
    timestamp: first_played_at
    description: When the first spot played
    completion: {name: last_played_at, description: When the block ended, duration: airing, typical_minutes: 60}
    valid_statuses: [aired, under_delivered]
    pending_status: unverified
    invalid_statuses: [screen_dark, filler]
    categories: {daypart: [commute, daytime, evening, night], trade_type: [guaranteed, auction, bonus]}
    flags: {is_weather_triggered: is triggered by the weather}
    amount: {name: media_cost, description: What the advertiser pays for the airtime, typical: 46, kind: charge}
    quantity: {name: play_count, unit: plays, typical: 55}
    measurement: {name: screen_time, unit: minutes, typical: 9, small_unit: seconds, factor: 60}
    control_table: audit_camera_log
    control_system: the independent playout auditor
  - name: takeover
    table: takeovers
    prefix: TO-
    timestamp: started_at
    description: When the advertiser took every screen
    completion: {name: ended_at, description: When the normal loop resumed, duration: exclusivity, typical_minutes: 480}
    valid_statuses: [delivered, cut_short]
    pending_status: awaiting_photos
    invalid_statuses: [pre_empted, cancelled]
    categories: {objective: [launch, sale, live_event], synchronisation: [mirrored, sequenced, independent]}
    flags: {has_audio: plays sound}
    amount: {name: takeover_fee, description: What the advertiser pays for exclusivity, typical: 3200, kind: charge}
    quantity: {name: screen_count, unit: screens, typical: 14}
    control_table: landlord_reports
    control_system: the venue's landlord
  - name: make_good
    table: make_goods
    prefix: MG
    timestamp: shortfall_at
    description: When the shortfall was detected
    completion:
      {name: agreed_at, description: When account management closed it, duration: negotiation, typical_minutes: 4300}
    valid_statuses: [credited, rebooked]
    pending_status: disputed
    invalid_statuses: [within_tolerance, duplicate]
    categories:
      shortfall_cause: [power_cut, panel_fault, obstruction, network]
      raised_by: [monitoring, agency, field_team]
    flags: {is_prime_time: falls in prime time}
    amount: {name: credit_amount, description: What the advertiser is credited, typical: 140, kind: payout}
    measurement: {name: lost_airtime, unit: minutes, typical: 45, small_unit: seconds, factor: 60}
    control_table: power_monitor_log
    control_system: the power monitor
  - name: creative_sync
    table: creative_syncs
    timestamp: synced_at
    description: When the artwork reached the player
    valid_statuses: [cached, transcoded]
    pending_status: awaiting_clearance
    invalid_statuses: [checksum_failed, withdrawn]
    categories: {link: [fibre, cellular, venue_wifi], sync_reason: [new_campaign, copy_change, cache_rebuild]}
    flags: {is_dynamic: uses a live feed}
    quantity: {name: file_count, unit: files, typical: 5}
    measurement: {name: payload, unit: mb, typical: 160, small_unit: kb, factor: 1000}
    control_table: origin_access_log
    control_system: the origin server
