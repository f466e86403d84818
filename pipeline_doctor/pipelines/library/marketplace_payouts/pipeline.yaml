version: 1
name: marketplace_payouts
held_out: true
description: >-
  Works out what a marketplace owes the sellers on its three storefronts each week, after commission, refunds and
  reserves. The same sales feed the trust team's seller scores and the category managers' report. Money is in dollars
  and is rounded only later, by the bank file.
parameters:
  zone: [America/New_York, America/Los_Angeles, Asia/Singapore, Pacific/Auckland]
  default_percent: [15, 16, 18]
  pro_share: [0.75, 0.8, 0.9]
  order_fee: [0.3, 0.45]
  reserve_share: [0.2, 0.25, 0.4]
  quick_days: [2, 3, 5]
  minimum_orders: [3, 5, 8]
  bands:
    - {mid: 25, premium: 100}
    - {mid: 40, premium: 120}
  commission_cap: [20, 25, 35]
  transit_share: [0.25, 0.5]
  pro_hold_cap: [30, 50]
sources:
  order_lines:
    description: One row per item ordered. All the lines of an order share its seller, time and shipping.
    key: [line_id]
    columns:
      line_id: Identifies the line.
      storefront: "`crafts`, `vintage` or `outlet`."
      seller_no: The seller's number on that storefront.
      order_id: The order.
      ordered_at: When it was placed, as YYYY-MM-DD HH:MM:SS in UTC.
      shipping: Dollars of shipping for the whole order, repeated on each line. Null if shipping was free.
      sku: The product code.
      category: "`home`, `fashion`, `jewellery` or `toys`, as the seller typed it. Null if they chose none."
      status: "`delivered`, `shipped`, `cancelled` or `unpaid`."
      quantity: Units ordered.
      unit_price: Dollars per unit.
      coupon: Dollars off the whole line. Null if there was no coupon.
  refund_events:
    description: Notices from the payment provider, which may deliver one refund more than once. A line can have several refunds.
    key: [refund_id, attempt]
    columns:
      refund_id: Identifies the refund.
      line_id: The order line refunded.
      refunded_at: When, in seconds since 1970-01-01 UTC.
      state: "`succeeded` or `failed`."
      reason: "`returned`, `damaged` or `lost_in_transit`. Null if the buyer gave none."
      amount_cents: The amount, in cents.
      attempt: Numbers the deliveries of one notice, which are otherwise the same.
  seller_changes:
    description: Every version of every seller's profile, in no order. Each version is complete in itself.
    key: [change_id]
    columns:
      change_id: Identifies the row. Says nothing about its order.
      storefront: The storefront.
      seller_no: The seller's number. The same number means a different seller on each storefront.
      version: Numbers the versions of one profile, from 1.
      change: "`opened`, `edited` or `closed`."
      tier: "`standard` or `pro`. Null means standard."
      verified: "`yes` or `no`: whether the identity check is complete."
  manual_adjustments:
    description: Bonuses and charges from seller support's spreadsheet. Two with different ids are separate, however alike.
    key: [adjustment_id]
    columns:
      adjustment_id: Identifies the adjustment.
      storefront: The storefront.
      seller_no: The seller's number on it.
      booked_on: The day in marketplace time, as DD/MM/YYYY.
      kind: "`bonus`, `advertising` or `penalty`."
      amount: Unsigned dollars, as text such as $1,040.00.
      approved: "`Y` or `N`."
  fee_schedule:
    description: The history of commission rates. Not every storefront lists every category.
    key: [storefront, category, valid_from]
    columns:
      storefront: The storefront.
      category: The category, in lower case.
      valid_from: The first day of this rate, as YYYY-MM-DD.
      valid_to: The first day on which it no longer applies, as YYYY-MM-DD. Null for the current rate.
      percent: The commission, in per cent.
stages:
  - id: sellers
    inputs: [seller_changes]
    code: stages/sellers.py
    contract: {not_null: [tier], unique: [storefront, seller_no]}
  - id: sale_lines
    inputs: [order_lines]
    code: stages/sale_lines.py
    contract: {not_null: [goods], unique: [line_id], range: {goods: [0, null]}}
  - id: commissions
    inputs: [sale_lines, sellers, fee_schedule]
    code: stages/commissions.sql
    contract: {not_null: [commission], unique: [line_id]}
  - id: refunds
    inputs: [refund_events]
    code: stages/refunds.py
    contract: {columns: [refund_id, line_id, refunded_at, refunded], range: {refunded: [0, null]}}
  - id: adjustments
    inputs: [manual_adjustments]
    code: stages/adjustments.py
    contract: {columns: [storefront, seller_no, booked_at, amount]}
  - id: order_earnings
    inputs: [commissions]
    code: stages/order_earnings.sql
    contract: {unique: [order_id], range: {fees: [0, null]}}
  - id: postings
    inputs: [order_earnings, adjustments, refunds, commissions]
    code: stages/postings.sql
    contract: {not_null: [storefront, seller_no, kind]}
  - id: weekly_totals
    inputs: [postings]
    code: stages/weekly_totals.py
    contract: {not_null: [net], unique: [storefront, seller_no, week]}
  - id: statements
    inputs: [weekly_totals, sellers]
    code: stages/statements.py
    contract: {not_null: [payout], unique: [storefront, seller_no, week], range: {held: [0, null]}}
  - id: line_outcomes
    inputs: [commissions, refunds]
    code: stages/line_outcomes.sql
    contract: {not_null: [refunded], unique: [line_id]}
  - id: seller_quality
    inputs: [line_outcomes]
    code: stages/seller_quality.sql
    contract: {unique: [storefront, seller_no], range: {refund_rate: [0, 1]}}
  - id: category_sales
    inputs: [line_outcomes]
    code: stages/category_sales.py
    contract: {not_null: [price_band, goods], range: {goods: [0, null]}}
outputs:
  statements:
    description: One row per seller and week with a sale, refund or adjustment. An amount that does not arise is 0.
    columns:
      storefront: The storefront.
      seller_no: The seller's number on it.
      week: The week, as the number YYYYWW.
      sales: Total goods and shipping of the week's orders.
      fees: Total commission and order fees, as a positive amount.
      refunds: Total refunds charged to the seller, as a positive amount.
      adjustments: Bonuses less charges.
      net: Sales less fees and refunds, plus adjustments.
      held: The reserve kept back.
      payout: Net less the reserve. Negative if the seller owes money.
      payout_to_date: The seller's payouts up to and including this week.
  seller_quality:
    description: One row per seller with enough orders to be scored.
    columns:
      storefront: The storefront.
      seller_no: The seller's number on it.
      orders: How many different orders they sold.
      refunds: How many refunds were made on their sold lines.
      refund_rate: The share of their sold lines, from 0 to 1, with at least one refund.
      quick_refunds: How many of their sold lines were refunded quickly.
  category_sales:
    description: One row per storefront, category and price band.
    columns:
      storefront: The storefront.
      category: The category, in lower case. Null for lines with none.
      price_band: "`budget`, `mid` or `premium`."
      sellers: How many different sellers sold there.
      goods: The total goods value.
      refunded: Total refunds charged to sellers on those lines; 0 if none.
rules:
  sellers: >-
    A seller is identified by storefront and number together. The highest version of the profile holds for the whole
    period. If it closes the account, the seller and all their sales are excluded from every table.
  sales: Shipped and delivered lines are sales. A product whose code contains exactly `QA.`, with the dot, is a test and is excluded.
  categories: Letter case and surrounding whitespace in a category are ignored. Lines with no category are still reported, as a group of their own.
  calendar: >-
    Marketplace time is __ZONE__. The run covers sales from 2024-12-16 to the end of 2025-01-19 in that time. Weeks are
    ISO weeks, numbered within the ISO year, so 30 December 2024 falls in 202501.
  goods: A line's goods value is its quantity times the unit price, less any coupon.
  fee_schedule: A line takes the rate in effect for its storefront and category on the day of the sale. A line with no such rate is still a sale.
  commission: >-
    Commission is the rate applied to the goods value, with __DEFAULT_PERCENT__ per cent where no rate is listed. Pro
    sellers pay __PRO_SHARE__ times that, and standard sellers, including those with no tier, pay all of it.
  earnings: >-
    An order's sales are the goods value of its sold lines plus its shipping, if any, once. Its fees are the commission
    on those lines, plus __ORDER_FEE__ dollars.
  refunds: Each refund that succeeded is charged to the seller once, in dollars.
  adjustments: >-
    Each approved adjustment counts in full on the day it was booked. A bonus is paid to the seller; advertising and
    penalties are charged to them.
  statement: >-
    A statement adds up every order, refund and adjustment in the week in which it happened, even if two have equal
    values. Only refunds of lines sold in the run count, even if they came after its end. Net is sales less fees and
    refunds, plus adjustments.
  holds: >-
    From a seller who is not verified, __RESERVE_SHARE__ of a week's net is held, and never less than 0. Nothing is held
    from a verified seller.
  payout: The payout is net less what is held. Each seller's payouts accumulate from their earliest week to their latest.
  quality: >-
    Seller scores and the category report cover every sold line, refunded or not. A line is refunded quickly if its
    first refund came at most __QUICK_DAYS__ calendar days after the day of the sale. A seller needs at least
    __MINIMUM_ORDERS__ different orders to be scored.
  price_bands: >-
    By its goods value to the cent, a line is `budget` from 0, `mid` from __BANDS_MID__ dollars and `premium` from
    __BANDS_PREMIUM__ dollars.
