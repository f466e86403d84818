split: train
organization: a video streaming service
currency: USD
account:
  {name: household, table: households, prefix: hh_, since: subscribed_on, categories: {
    plan_tier: [standard, with_ads, premium], billed_through: [direct, app_store, telco_bundle]}}
item:
  {name: title, table: titles, prefix: tt, since: premiered_on, categories: {
    genre: [drama, comedy, documentary, kids, sports], rights: [licensed, original, coproduction]}}
site:
  {name: edge_site, table: edge_sites, prefix: pop-, since: live_on, categories: {
    continent: [north_america, europe, latin_america, asia], peering: [exchange, isp_embedded, transit]}}
device: {name: player, table: players, software: the player app, models: [smart_tv, streaming_stick, set_top_box]}
events:
  - name: playback
    table: playbacks
    timestamp: started_at
    description: When the first frame was shown
    completion: {name: stopped_at, description: When the player stopped, duration: viewing, typical_minutes: 48}
    valid_statuses: [finished, exited]
    pending_status: heartbeat_lost
    invalid_statuses: [start_failure, autoplay_preview]
    categories: {resolution: [hd, uhd, sd], entry_point: [continue_watching, home_row, search]}
    flags: {has_subtitles: shows subtitles}
    quantity: {name: bitrate_switches, unit: bitrate switches, typical: 5}
    measurement: {name: streamed, unit: mb, typical: 1900, small_unit: kb, factor: 1000}
    control_table: cdn_access_log
    control_system: the content delivery network
  - name: rental
    table: rentals
    prefix: rnt_
    timestamp: ordered_at
    description: When the household ordered it
    completion:
      {name: expired_at, description: When the license expired, duration: viewing_window, typical_minutes: 2880}
    valid_statuses: [watched, unwatched]
    pending_status: payment_retrying
    invalid_statuses: [refunded, chargeback]
    categories: {release_window: [catalog, new_release, early_access], payment: [card, wallet, gift_balance]}
    flags: {is_gift: is a gift}
    amount: {name: rental_price, description: What the household pays, typical: 9, kind: charge}
    measurement: {name: watched, unit: minutes, typical: 105, small_unit: seconds, factor: 60}
    control_table: license_grants
    control_system: the license server
  - name: ad_break
    table: ad_breaks
    timestamp: cued_at
    description: When the break was cued
    valid_statuses: [played, partly_played]
    pending_status: unverified
    invalid_statuses: [slate, invalid_traffic]
    categories: {slot: [mid_roll, pre_roll, pause_screen], sold_as: [programmatic, direct, sponsorship]}
    flags: {is_interactive: has an interactive spot}
    quantity: {name: spot_count, unit: spots, typical: 4}
    measurement: {name: airtime, unit: seconds, typical: 75, small_unit: ms, factor: 1000}
    control_table: verification_beacons
    control_system: the ad verification vendor
  - name: event_pass
    table: event_passes
    prefix: ppv_
    timestamp: purchased_at
    description: When the household bought it
    valid_statuses: [redeemed, replay_only]
    pending_status: fraud_review
    invalid_statuses: [blacked_out, refunded]
    categories: {pass_scope: [single_event, weekend, season], offer_source: [banner, email, partner]}
    flags: {has_multiview: includes multiview}
    amount: {name: pass_price, description: What the household pays for the pass, typical: 45, kind: charge}
    quantity: {name: streams_allowed, unit: streams, typical: 3}
    measurement: {name: live_viewing, unit: minutes, typical: 170, small_unit: seconds, factor: 60}
    control_table: entitlement_log
    control_system: the entitlement service
