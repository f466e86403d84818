version: 1
name: marketing_attribution
description: >-
  Shares each sale among the ad touches that led to it and sets the result against platform spend. The growth team moves
  budget on these tables every week.
parameters:
  click_days: [7, 10, 14]
  view_days: [1, 2, 3]
  edge:
    - {method: le, words: still earns credit}
    - {method: lt, words: earns nothing}
  model:
    - {first: 40, middle: 20, last: 40}
    - {first: 30, middle: 20, last: 50}
    - {first: 45, middle: 30, last: 25}
  viewable: [1, 2, 3]
  zone: [America/New_York, America/Denver, Europe/Amsterdam]
  rates:
    - {eur: 1.09, gbp: 1.27}
    - {eur: 1.16, gbp: 1.33}
  pacing_days: [5, 7, 14]
  trade_share: [0.25, 0.4]
  agency_platform: [chatter, bannerly]
sources:
  touches:
    description: Ad clicks and views from the ad server, one row each.
    key: [touch_id]
    columns:
      touch_id: Identifies the touch.
      customer_ref: The customer, in either capitals. Null where tracking consent was refused.
      touched_at: UTC, as YYYY-MM-DD HH:MM:SS.
      utm_campaign: The campaign code, as typed into the link.
      touch_type: "`click` or `view`."
      viewable_seconds: How long the ad was on screen, in seconds. Null for clicks.
  conversions:
    description: Sales from the order system, one row per revision of a sale, in no particular order.
    key: [conversion_id, revision]
    columns:
      conversion_id: Identifies the sale.
      revision: 1 as first reported, and higher for each restatement.
      customer_ref: The customer, in upper case. Null for a guest checkout.
      converted_epoch: When the sale was made, in seconds since 1970-01-01 UTC.
      storefront: "`web`, `app` or `trade`."
      status: "`confirmed` or `cancelled`."
      revenue: The sale's value in US dollars.
  spend:
    description: Billing lines from the ad platforms. A campaign can have several on one day, or none.
    key: [line_id]
    columns:
      line_id: Identifies the billing line.
      spend_date: The reporting day, as YYYY-MM-DD.
      platform: "`findr`, `chatter` or `bannerly`."
      campaign: The campaign code, in upper case.
      currency: "The platform's billing currency: `USD`, `EUR` or `GBP`."
      cost: The charge, in whole units of that currency with two decimals.
      credit: A refund for invalid traffic, in the same currency. Null if there was none.
  campaigns:
    description: The media plan, one row per campaign.
    key: [campaign]
    columns:
      campaign: The campaign code, in upper case.
      label: Market, channel (`search`, `social` or `display`) and goal, separated by `|`.
stages:
  - id: campaign_plan
    inputs: [campaigns]
    code: stages/campaign_plan.py
    contract: {columns: [campaign, market, channel, goal], unique: [campaign]}
  - id: clean_touches
    inputs: [touches]
    code: stages/clean_touches.py
    contract: {not_null: [campaign], unique: [touch_id]}
  - id: clean_conversions
    inputs: [conversions]
    code: stages/clean_conversions.py
    contract: {not_null: [day, revenue], unique: [conversion_id]}
  - id: clean_spend
    inputs: [spend]
    code: stages/clean_spend.py
    contract: {not_null: [spend], range: {spend: [0, null]}}
  - id: journeys
    inputs: [clean_conversions, clean_touches, campaign_plan]
    code: stages/journeys.py
    contract: {unique: [conversion_id, touch_id]}
  - id: touch_shares
    inputs: [journeys]
    code: stages/touch_shares.sql
    contract: {not_null: [share], range: {share: [0, 1]}}
  - id: credits
    inputs: [clean_conversions, touch_shares, campaign_plan]
    code: stages/credits.sql
    contract: {not_null: [share, revenue, channel]}
  - id: campaign_weeks
    inputs: [credits, clean_spend, campaign_plan]
    code: stages/campaign_weeks.sql
    contract: {unique: [campaign, week], range: {spend: [0, null]}}
  - id: channel_mix
    inputs: [credits]
    code: stages/channel_mix.py
    contract: {not_null: [search, social, display, organic], unique: [day]}
  - id: spend_pacing
    inputs: [clean_spend, campaign_plan]
    code: stages/spend_pacing.py
    contract: {not_null: [trailing_spend], unique: [market, channel, day]}
outputs:
  campaign_weeks:
    description: One row per campaign and week with any credit or spend. Nothing is rounded.
    columns:
      campaign: The campaign code. Null for organic sales.
      market: The campaign's market. Null for organic sales.
      week: The week's Monday, as YYYY-MM-DD.
      conversions: The total of the shares of sales credited to the campaign.
      revenue: Credited revenue in US dollars.
      spend: Net spend in US dollars, with any fees.
      roas: Return on ad spend.
  channel_mix:
    description: One row per reporting day with a sale. Amounts are US dollars.
    columns:
      day: The reporting day, as YYYY-MM-DD.
      search: Revenue credited to search campaigns.
      social: Revenue credited to social campaigns.
      display: Revenue credited to display campaigns.
      organic: Revenue credited to no campaign.
      sales: How many sales were made.
  spend_pacing:
    description: One row per market, channel and day with a billing line.
    columns:
      market: The campaigns' market.
      channel: The campaigns' channel.
      day: The reporting day, as YYYY-MM-DD.
      spend: That day's net spend in US dollars, with any fees.
      trailing_spend: The same over the pacing window.
rules:
  markets: The markets are `NA` (North America), `EMEA` and `APAC`. Every campaign has one.
  identifiers: >-
    Customer references and campaign codes are case-insensitive, and whitespace around a campaign code is ignored.
    Reports show campaign codes in upper case.
  touch_time: Touches and sales are compared to the second, in UTC.
  viewable: Every click is a touch. A view is one only if the ad was on screen for at least __VIEWABLE__ s.
  restatements: Only the highest revision of a sale is used, and the sale counts only if that revision is confirmed.
  sale_day: A sale and its credit belong to the day of the sale in the time zone __ZONE__, with daylight saving time.
  net_spend: >-
    Net spend is cost less any credit, converted at the budget rates of __RATES_EUR__ dollars to the euro and
    __RATES_GBP__ to the pound.
  consent: A touch can earn credit only for a sale to the same known customer. Anonymous touches earn nothing.
  lookback: >-
    A touch earns credit for each sale made at the same moment or later, within __CLICK_DAYS__ x 24 hours for a click
    and __VIEW_DAYS__ x 24 hours for a view. A touch exactly that old __EDGE_WORDS__.
  position_model: >-
    One or two touches share a sale equally. With three or more, the earliest gets __MODEL_FIRST__%, the latest
    __MODEL_LAST__%, and the others share __MODEL_MIDDLE__% equally. Within one second, the lower touch id is earlier.
  organic: >-
    Where no touch earns credit, all of a sale's credit is `organic`, with no campaign and no market. It is reported in
    both revenue tables.
  weeks: Weeks run from Monday to Sunday.
  campaign_return: >-
    A campaign's week totals every credit and every billing line, including those with equal values. Return on ad spend
    is total revenue over total spend, and is null where nothing was spent.
  channel_mix: >-
    The channel mix shows each day's total credited revenue by channel, with 0 for a channel that earned none. A sale
    counts once, however many touches share it.
  pacing: >-
    Pacing totals all spend by market and channel. Its window is the __PACING_DAYS__ calendar days that end with the day
    shown, whether or not anything was spent on each of them.
