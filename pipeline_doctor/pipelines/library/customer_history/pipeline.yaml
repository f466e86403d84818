version: 1
name: customer_history
description: >-
  Rebuilds the history of every customer from the CRM's change log, lists today's customers, and reports each order
  under the plan and region that its customer had when it was placed.
parameters:
  zone: [America/New_York, America/Los_Angeles, Asia/Singapore]
  edge:
    - {from: ">=", to: "<", side: begins}
    - {from: ">", to: "<=", side: ends}
  default_plan: [basic, trial]
  large_order: [150, 200, 300]
  large:
    - {op: ">=", words: at least}
    - {op: ">", words: more than}
  credit_ceiling: [4000, 5000, 6000]
  marketplace_share: [0.85, 0.88, 0.92]
  founder_as: [plus, premium]
sources:
  customer_changes:
    description: >-
      The change log of the CRM's customer table, in no order. Each row holds the whole record after one change. After a
      restart the connector sends some changes again.
    key: [lsn, loaded_at]
    columns:
      lsn: The log sequence number. It identifies the change, and a later change always has a higher one.
      customer_id: The customer's number.
      op: "`I` for an insert, `U` for an update, `D` for a delete. A deleted customer may be inserted again."
      changed_at: When the change was made, in UTC, as YYYY-MM-DD HH:MM:SS.
      plan: "`basic`, `plus`, `premium` or `founder`. Null when the customer has not chosen one."
      city: The billing city. Some clients send an accented letter as one character, others as a letter and an accent.
      account_manager: The id of the account manager. Null when the customer has none, also after having had one.
      marketing_opt_in: The word `true` or `false`.
      credit_limit: The limit that sales asked for, in euros.
      loaded_at: When this copy of the change reached the warehouse, in UTC, as YYYY-MM-DD HH:MM:SS.
  orders:
    description: The orders of one quarter, one row each.
    key: [order_id]
    columns:
      order_id: Identifies the order.
      customer_id: The customer's number. Null for a guest checkout.
      ordered_at: When the order was placed, in UTC, as YYYY-MM-DD HH:MM:SS.
      channel: "`web`, `app` or `marketplace`."
      amount: The price before any voucher, in euros.
      voucher: The value of the voucher redeemed, in euros. Null when there was none.
      exception: "`cancelled` or `delayed`. Null for an order that went through normally."
  territories:
    description: The cities that have a sales region.
    key: [city]
    columns:
      city: The city, with each accented letter as one character.
      region: Its sales region.
stages:
  - id: clean_changes
    inputs: [customer_changes]
    code: stages/clean_changes.py
    contract: {columns: [lsn, customer_key, op, changed_at, plan, city], not_null: [customer_key]}
  - id: located_changes
    inputs: [clean_changes, territories]
    code: stages/located_changes.py
    contract: {not_null: [region]}
  - id: settled_changes
    inputs: [located_changes]
    code: stages/settled_changes.sql
    contract: {not_null: [customer_key, op]}
  - id: customer_versions
    inputs: [settled_changes]
    code: stages/customer_versions.sql
    contract: {columns: [customer_key, version, valid_from, valid_to], unique: [customer_key, version]}
  - id: current_customers
    inputs: [located_changes]
    code: stages/current_customers.py
    contract: {not_null: [plan, contactable], unique: [customer_key]}
  - id: clean_orders
    inputs: [orders]
    code: stages/clean_orders.py
    contract: {columns: [order_id, customer_key, ordered_at, month, revenue], range: {revenue: [0, null]}}
  - id: orders_as_of
    inputs: [clean_orders, customer_versions]
    code: stages/orders_as_of.sql
    contract: {not_null: [plan, region], unique: [order_id]}
  - id: revenue_by_plan
    inputs: [orders_as_of]
    code: stages/revenue_by_plan.sql
    contract: {unique: [month, region, plan_group], range: {orders: [1, null]}}
outputs:
  customer_versions:
    description: The history table, with one row per version of a customer.
    columns:
      customer_key: The customer's warehouse key.
      version: 1 for the customer's oldest version, and one more for each version after it.
      valid_from: When the version began, in UTC.
      valid_to: When it ended, in UTC. Null while it is still in effect.
      plan: The plan during this version.
      city: The billing city during this version.
      region: The sales region of that city.
      credit_limit: The limit granted, in euros.
  current_customers:
    description: One row per customer who exists today.
    columns:
      customer_key: The customer's warehouse key.
      plan: Today's plan.
      region: Today's sales region.
      account_manager: Today's account manager. Null when there is none.
      credit_limit: Today's limit granted, in euros.
      changes: How many changes the log records for the customer, of any kind, whether or not they began a version.
      contactable: Whether marketing may write to the customer.
  revenue_by_plan:
    description: One row per month, region and plan group that had an order.
    columns:
      month: The reporting month, as YYYY-MM.
      region: The customer's region at the time of the order.
      plan_group: The customer's plan at the time of the order, as finance groups the plans.
      orders: How many orders there were.
      buyers: How many different customers placed them. Guests are not counted.
      revenue: Their total revenue in euros, not rounded.
      large_orders: How many of the orders were large.
rules:
  replays: A change counts once, however often the connector delivered it.
  customer_key: A customer's warehouse key is the letter C and then the digits of their number, such as C104233. Guests have no key.
  city_names: City names are compared and published in Unicode normalisation form NFC.
  default_plan: A customer who has not chosen a plan is on `__DEFAULT_PLAN__`.
  consent: Marketing may write only to customers whose opt-in is `true`.
  same_second: When a customer changes more than once within one second, only the last of those changes enters the history.
  regions: A customer's region is that of their billing city. Cities outside every territory belong to the region `Export`.
  versions: >-
    Every insert or update begins a version, which lasts until that customer's next change. A delete ends the version
    before it and is not a version itself.
  current_state: >-
    Today's record of a customer is their most recent change, taken whole, including nulls. A customer whose most recent
    change is a delete does not exist.
  guests: Guest orders and orders without a voucher count like any other.
  reporting_month: Months use the time zone __ZONE__.
  order_value: The revenue of an order is its price less any voucher.
  unmatched_orders: >-
    An order from a guest, or from a customer with no version in effect at the time, is reported under the plan `none`
    and the region `Unknown`.
  as_of: >-
    An order belongs to the one version of its customer that was in effect when it was placed, which may be the version
    still in effect. An order placed in the same second as a change belongs to the version that __EDGE_SIDE__ then.
  cancellations: Cancelled orders are excluded. All other orders count.
  revenue_report: The revenue report counts every order once, and a customer once in each row that they have orders in.
  large_orders: An order is large when its price before any voucher is __LARGE_WORDS__ __LARGE_ORDER__ euros.
