split: train
organization: a mobile games studio
currency: USD
account:
  {name: player, table: players, prefix: p_, since: installed_on, categories: {
    acquisition: [organic, paid_social, cross_promo, referral], spender_tier: [non_payer, occasional, regular, vip]}}
item:
  {name: game_mode, table: game_modes, since: shipped_on, categories: {
    mode_type: [campaign, arena, co_op, puzzle], cadence: [permanent, seasonal, weekend]}}
site:
  {name: shard, table: shards, prefix: sh-, since: opened_on, categories: {
    server_region: [na, eu, apac, latam], ruleset: [standard, hardcore, fresh_start]}}
device: {name: handset, table: handsets, software: the game client, models: [android_low, android_high, ios_phone]}
events:
  - name: play_session
    table: play_sessions
    timestamp: foregrounded_at
    description: When the game came to the foreground
    completion: {name: backgrounded_at, description: When the game was closed, duration: play, typical_minutes: 16}
    valid_statuses: [ended, resumed_offline]
    pending_status: unsynced
    invalid_statuses: [emulator, qa_build]
    categories: {launch_source: [icon, push, deep_link], network: [wifi, cellular, offline]}
    flags: {had_crash: ends in a crash}
    quantity: {name: rounds_played, unit: rounds, typical: 6}
    measurement: {name: downloaded, unit: mb, typical: 22, small_unit: kb, factor: 1000}
    control_table: login_service_log
    control_system: the login service
  - name: purchase
    table: purchases
    prefix: iap_
    timestamp: initiated_at
    description: When the player tapped buy
    valid_statuses: [granted, restored]
    pending_status: receipt_pending
    invalid_statuses: [refunded, sandbox]
    categories: {bundle_type: [gems, battle_pass, starter_pack, cosmetic], surface: [shop, out_of_lives, popup]}
    flags: {is_limited_offer: is a limited-time offer}
    amount: {name: gross_price, description: What the player pays, typical: 12, kind: charge}
    quantity: {name: items_granted, unit: items, typical: 5}
    control_table: store_receipts
    control_system: the app store
  - name: tournament_entry
    table: tournament_entries
    prefix: te_
    timestamp: joined_at
    description: When the player joined the bracket
    completion:
      {name: ranked_at, description: When the standings were final, duration: tournament, typical_minutes: 180}
    valid_statuses: [placed, tied]
    pending_status: anti_cheat_review
    invalid_statuses: [disqualified, forfeited]
    categories: {bracket: [open, ranked, invitational], team_size: [solo, duo, squad]}
    flags: {is_streamed: is streamed}
    amount: {name: prize, description: What the player wins, typical: 25, kind: payout}
    quantity: {name: matches_won, unit: matches, typical: 4}
    measurement: {name: match_time, unit: minutes, typical: 42, small_unit: seconds, factor: 60}
    control_table: match_server_results
    control_system: the match server
  - name: compensation_grant
    table: compensation_grants
    timestamp: requested_at
    description: When the player asked for it
    completion: {name: resolved_at, description: When support resolved it, duration: resolution, typical_minutes: 700}
    valid_statuses: [granted, auto_granted]
    pending_status: escalated
    invalid_statuses: [denied, abuse]
    categories: {issue: [lost_progress, missing_item, outage, matchmaking], contact_route: [in_game, email, community]}
    flags: {has_screenshot: comes with a screenshot}
    amount: {name: grant_value, description: What the granted items cost in the shop, typical: 10, kind: value}
    quantity: {name: tokens_granted, unit: tokens, typical: 40}
    control_table: inventory_ledger
    control_system: the inventory service
