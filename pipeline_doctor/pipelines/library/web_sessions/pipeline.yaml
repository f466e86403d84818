version: 1
name: web_sessions
held_out: true
description: >-
  Turns the web shop's page hits into shopper sessions, and publishes the traffic, funnel and audience tables behind the
  trading dashboard.
parameters:
  timeout: [20, 30, 45]
  edge:
    - {method: gt, words: more than}
    - {method: ge, words: at least}
  zone: [America/New_York, America/Los_Angeles, America/Chicago, Europe/Berlin]
  probe: [.php, .env]
  tablet: [mobile, desktop, tablet]
  order_hours: [4, 6, 12]
  load_cap: [15, 20, 30]
  express: [mobile, desktop]
sources:
  hits:
    description: The tag collector's log, one row per page view, in no particular order.
    key: [hit_id]
    columns:
      hit_id: Identifies the page view.
      visitor_id: The browser's cookie, a three-character issuer prefix and a number.
      member_id: The signed-in member's 19-digit number, as text. Older tags add a leading zero. Null if signed out.
      sent_epoch: When the page was viewed, in seconds since 1970-01-01 UTC.
      url: The address as requested, without the host.
      channel: "The marketing cookie at the time: `search`, `social` or `email`. Null for direct traffic."
      device: "`desktop`, `phone` or `tablet`."
      user_agent: The browser or program, shortened.
      load_seconds: How long the page took to load, in seconds. Null where the browser gave no timing.
  orders:
    description: Checkout attempts from the order system, one row each.
    key: [order_id]
    columns:
      order_id: Identifies the order.
      visitor_id: The cookie that placed it.
      placed_at: UTC, as YYYY-MM-DD HH:MM:SS.
      gateway: "`card`, `wallet` or `invoice`."
      status: "`paid`, `shipped` or `declined`."
      amount: The basket's value in US dollars, before any voucher.
      voucher: US dollars taken off by a voucher. Null if none was used.
  blocks:
    description: The security team's block list.
    key: [block_id]
    columns:
      block_id: Identifies the block.
      visitor_id: The blocked cookie. Null for a block on a whole network, whose requests never reach the collector.
      reason: "`scraping` or `card_testing`."
  pages:
    description: The page catalogue. It lists shop pages only.
    key: [path]
    columns:
      path: The page's address, in lower case.
      step: "Its place in the funnel: `browse`, `product`, `basket` or `checkout`."
stages:
  - id: clean_hits
    inputs: [hits]
    code: stages/clean_hits.py
    contract: {not_null: [visitor_id, hit_at, path], unique: [hit_id]}
  - id: human_hits
    inputs: [clean_hits]
    code: stages/human_hits.py
    contract: {columns: [hit_id, visitor_id, hit_at, path]}
  - id: shopper_hits
    inputs: [human_hits, pages, blocks]
    code: stages/shopper_hits.sql
    contract: {not_null: [step], unique: [hit_id]}
  - id: sessionise
    inputs: [shopper_hits]
    code: stages/sessionise.py
    contract: {not_null: [session_id], unique: [hit_id]}
  - id: sessions
    inputs: [sessionise]
    code: stages/sessions.sql
    contract: {not_null: [started_at, device], unique: [session_id], range: {page_views: [1, null]}}
  - id: clean_orders
    inputs: [orders]
    code: stages/clean_orders.py
    contract: {not_null: [revenue], unique: [order_id]}
  - id: session_orders
    inputs: [clean_orders, sessions]
    code: stages/session_orders.py
    contract: {unique: [session_id], range: {orders: [1, null]}}
  - id: session_facts
    inputs: [sessions, session_orders]
    code: stages/session_facts.py
    contract: {not_null: [day, week, orders, revenue], unique: [session_id]}
  - id: daily_traffic
    inputs: [session_facts]
    code: stages/daily_traffic.py
    contract: {unique: [day, channel], range: {revenue: [0, null]}}
  - id: weekly_funnel
    inputs: [session_facts]
    code: stages/weekly_funnel.sql
    contract: {unique: [week, device], range: {conversion_rate: [0, 1]}}
  - id: weekly_audience
    inputs: [sessionise, session_facts]
    code: stages/weekly_audience.py
    contract: {unique: [week, device], range: {active_days: [1, 7]}}
outputs:
  daily_traffic:
    description: One row per shop day and channel with at least one session.
    columns:
      day: The shop day, as YYYY-MM-DD.
      channel: The sessions' channel. Null for direct traffic.
      sessions: How many sessions began that day.
      page_views: Their page views in total.
      bounces: How many of them bounced.
      orders: How many orders belong to them.
      revenue: The total value of those orders, in US dollars.
  weekly_funnel:
    description: One row per shop week and device class.
    columns:
      week: The week's Monday, as YYYY-MM-DD.
      device: The sessions' device class.
      sessions: How many sessions began that week.
      product_sessions: How many reached the product step.
      basket_sessions: How many reached the basket step.
      checkout_sessions: How many reached the checkout step, as the trading team counts it.
      conversion_rate: The share that converted, from 0 to 1, not rounded.
      mean_load_seconds: The mean page load time.
  weekly_audience:
    description: One row per shop week and device class.
    columns:
      week: The week's Monday, as YYYY-MM-DD.
      device: The sessions' device class.
      visitors: How many different cookies had a session.
      members: How many different members were signed in.
      active_days: On how many different days a session began.
rules:
  hit_time: A page view happened at the second that the collector recorded.
  page_identity: Addresses that differ only in letter case or query string are the same page.
  devices: Desktops are reported as `desktop`, phones as `mobile` and tablets as `__TABLET__`.
  crawlers: >-
    A page view whose user agent has "bot" or "spider" in it, in any letter case, comes from a crawler and is excluded.
  scanners: >-
    A cookie that ever asks for a page with the exact text "__PROBE__" in its path is a vulnerability scanner. None of
    its page views count.
  blocked: Nothing from a cookie on the block list counts, whatever the reason for the block.
  test_rigs: Cookies that begin with exactly `qa_` belong to the test clients and are excluded. All other issuers are real.
  uncatalogued: A view of a page that is missing from the catalogue still counts, as `browse`.
  session_gap: >-
    A cookie's first page view opens a session. So does any view that comes __EDGE_WORDS__ __TIMEOUT__ minutes after
    that cookie's previous one. Every other view belongs to the same session as the one before it.
  landing: A session takes its start time, channel and device class from its first page view.
  page_views: Every page view counts, timed or not, and every session counts once.
  load_time: Mean load time is taken over the page views that have a timing, each with equal weight.
  order_value: >-
    Paid and shipped orders count. An order is worth its basket less any voucher, and revenue is the total of those
    values.
  order_session: >-
    An order belongs to the latest session that the same cookie had begun by then, provided that it began no more than
    __ORDER_HOURS__ hours earlier. An order with no such session is not reported.
  every_session: A session without an order is still reported, with no orders and no revenue.
  shop_calendar: >-
    A session, with all its views and orders, belongs to the day on which it began in the time zone __ZONE__, with
    daylight saving time. Weeks run from Monday to Sunday.
  direct: Direct traffic is reported too, in rows of its own with a null channel.
  bounces: A bounce is a session with exactly one page view and no order.
  funnel: >-
    A session reaches the product step by viewing any product page, and the basket step by viewing both a product page
    and the basket, in either order. Viewing a checkout page is needed for the checkout step.
  conversion: The conversion rate is the number of sessions with at least one order, over all sessions.
  members: Member numbers are exact to the last digit. A leading zero does not make a different member.
  audience: A cookie, a member or a day counts once in a week and device class, however many sessions it had.
