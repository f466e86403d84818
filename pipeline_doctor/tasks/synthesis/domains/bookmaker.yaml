split: test
organization: a chain of betting shops
currency: GBP
account:
  {name: punter, table: punters, prefix: P, since: verified_on, categories: {
    staking_band: [recreational, regular, high_staking], safer_gambling: [no_limit, deposit_limit, monitored]}}
item:
  {name: market_type, table: market_types, prefix: MK, since: offered_from, categories: {
    sport: [horse_racing, football, greyhounds, tennis, golf], bet_family: [win, each_way, forecast, handicap]}}
site:
  {name: shop, table: shops, since: licensed_on, categories: {
    pitch: [high_street, estate, racecourse], nation: [england, scotland, wales]}}
device:
  {name: terminal, table: terminals, prefix: BT-, software: the betting terminal software, models: [counter_4,
    self_service_22, self_service_27]}
events:
  - name: betting_slip
    table: betting_slips
    prefix: BS
    timestamp: struck_at
    description: When the bet was struck
    completion: {name: settled_at, description: When it was settled, duration: settlement, typical_minutes: 190}
    valid_statuses: [lost, won]
    pending_status: stewards_enquiry
    invalid_statuses: [void, late_bet]
    categories: {price_taken: [board, starting_price, early], slip_type: [single, accumulator, full_cover]}
    flags: {is_in_play: is placed in play}
    amount: {name: stake, description: What the punter stakes, typical: 14, kind: charge}
    quantity: {name: line_count, unit: lines, typical: 4}
    control_table: slip_images
    control_system: the slip scanner
  - name: winnings_collection
    table: winnings_collections
    timestamp: presented_at
    description: When the slip was presented
    completion: {name: decided_at, description: When the cashier decided, duration: verification, typical_minutes: 10}
    valid_statuses: [paid, paid_after_referral]
    pending_status: security_check
    invalid_statuses: [already_paid, forged]
    categories: {paid_as: [cash, debit_card, account], settled_by: [automatic, manual, head_office]}
    flags: {has_dead_heat: involves a dead heat}
    amount: {name: returns, description: What the punter is paid, typical: 62, kind: payout}
    quantity: {name: winning_lines, unit: lines, typical: 3}
    control_table: safe_counts
    control_system: the end-of-day safe count
  - name: pool_entry
    table: pool_entries
    prefix: PE-
    timestamp: entered_at
    description: When the entry was sold
    valid_statuses: [in_pool, rolled_over]
    pending_status: unconfirmed
    invalid_statuses: [refunded, pool_closed]
    categories: {pool: [place, jackpot, exacta], picked_by: [punter, lucky_dip, syndicate]}
    flags: {has_banker: includes a banker}
    amount: {name: entry_cost, description: What the punter pays into the pool, typical: 12, kind: charge}
    quantity: {name: permutation_count, unit: permutations, typical: 16}
    control_table: pool_operator_log
    control_system: the pool operator
  - name: terminal_session
    table: terminal_sessions
    timestamp: carded_in_at
    description: When the punter's card went in
    completion: {name: carded_out_at, description: When the card came out, duration: play, typical_minutes: 25}
    valid_statuses: [ended, timed_out]
    pending_status: age_check
    invalid_statuses: [self_excluded, engineer_mode]
    categories: {funded_by: [cash, voucher, debit_card], ended_by: [punter, limit_reached, staff]}
    flags: {had_interaction: prompts a welfare conversation}
    quantity: {name: markets_viewed, unit: markets, typical: 18}
    measurement: {name: active, unit: minutes, typical: 19, small_unit: seconds, factor: 60}
    control_table: shop_camera_log
    control_system: the shop's cameras
