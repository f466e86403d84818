split: train
organization: a meal delivery platform
currency: AUD
account:
  {name: restaurant, table: restaurants, prefix: rst_, since: went_live_on, categories: {
    cuisine: [pizza, thai, burgers, indian, sushi], ownership: [independent, franchise, virtual_brand]}}
item:
  {name: menu_item, table: menu_items, since: published_on, categories: {
    course: [main, side, dessert, drink], diet: [standard, vegetarian, vegan, gluten_free]}}
site:
  {name: delivery_zone, table: delivery_zones, prefix: DZ, since: launched_on, categories: {
    density: [inner_city, suburban, regional], state: [nsw, vic, qld, wa]}}
device:
  {name: tablet, table: tablets, prefix: tab_, software: the merchant app, models: [counter_8, counter_10, print_combo]}
events:
  - name: order
    table: orders
    timestamp: placed_at
    description: When the diner placed it
    completion: {name: closed_at, description: When it was closed, duration: fulfilment, typical_minutes: 36}
    valid_statuses: [delivered, picked_up]
    pending_status: under_review
    invalid_statuses: [rejected, cancelled]
    categories: {ordered_on: [ios, android, web], timing: [asap, scheduled, group_order]}
    flags: {is_promoted: uses a promotion}
    amount: {name: merchant_payout, description: What the restaurant is paid, typical: 34, kind: payout}
    quantity: {name: portion_count, unit: portions, typical: 3}
    control_table: card_captures
    control_system: the payment gateway
  - name: courier_job
    table: courier_jobs
    prefix: cj_
    timestamp: requested_at
    description: When the restaurant called a courier
    completion: {name: ended_at, description: When the courier ended the job, duration: delivery, typical_minutes: 27}
    valid_statuses: [handed_over, left_at_door]
    pending_status: proof_missing
    invalid_statuses: [unassigned, recalled]
    categories: {vehicle: [e_bike, scooter, car], batching: [single, stacked, add_on]}
    flags: {is_wet_weather: is run in wet weather}
    amount: {name: courier_fee, description: What the restaurant pays for the courier, typical: 9, kind: charge}
    quantity: {name: bag_count, unit: bags, typical: 3}
    measurement: {name: route, unit: km, typical: 4, small_unit: m, factor: 1000}
    control_table: courier_pings
    control_system: the courier app
  - name: sponsored_slot
    table: sponsored_slots
    timestamp: shown_from
    description: When the item was first promoted
    valid_statuses: [served, budget_capped]
    pending_status: click_audit
    invalid_statuses: [invalid_traffic, paused]
    categories: {placement: [search, home_feed, checkout], bidding: [automatic, manual, flat_rate]}
    flags: {is_cofunded: is co-funded by the platform}
    amount: {name: ad_spend, description: What the restaurant pays for the slot, typical: 26, kind: charge}
    quantity: {name: click_count, unit: clicks, typical: 32}
    control_table: ad_server_log
    control_system: the ad server
  - name: stockout
    table: stockouts
    timestamp: marked_at
    description: When the kitchen marked the item sold out
    valid_statuses: [confirmed, auto_detected]
    pending_status: unconfirmed
    invalid_statuses: [mis_tap, menu_test]
    categories: {stockout_reason: [ingredient, equipment, too_busy], service_period: [dinner, lunch, late_night]}
    flags: {offers_substitute: offers a substitute}
    amount: {name: lost_sales, description: What the missed orders would have been worth, typical: 85, kind: value}
    quantity: {name: orders_missed, unit: orders, typical: 4}
    measurement: {name: unavailable, unit: minutes, typical: 120, small_unit: seconds, factor: 60}
    control_table: menu_crawler_log
    control_system: the menu monitor
