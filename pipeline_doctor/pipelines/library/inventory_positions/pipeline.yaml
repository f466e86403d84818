version: 1
name: inventory_positions
description: >-
  Rolls each warehouse's last stock count forward through the movements since, values what is on the shelves, and tells
  the buyers what to reorder. North and south are our own warehouses; a logistics partner runs harbour.
parameters:
  zone: [America/Chicago, America/Denver, America/New_York]
  count_day:
    - {op: ">", text: "after closing, so movements of that day are already in it"}
    - {op: ">=", text: "before opening, so movements of that day come on top of it"}
  window: [5, 7, 10]
  safety: [40, 50, 60]
  default_lead: [10, 15, 20]
  hazard_days: [3, 5]
  pick_cap: [18, 20, 22]
sources:
  movements:
    description: Handheld scans at our own warehouses, one row per movement.
    key: [movement_id]
    columns:
      movement_id: Identifies the movement.
      sku: The item code. Older handhelds pad it with spaces.
      warehouse: "`north` or `south`."
      movement_type: "`receipt`, `return`, `pick` or `scrap`."
      quantity: How many packs moved. Always positive.
      pack: What the quantity counts, `each` (single units) or `case`.
      status: "`posted` or `void`."
      scanned_at: When it was scanned, in UTC, as YYYY-MM-DD HH:MM:SS.
      reason: "`order`, `transfer` or `showroom`; null when the operator gave none."
  partner_report:
    description: The partner's report for the harbour warehouse, one row per movement.
    key: [movement_id]
    columns:
      movement_id: Identifies the movement. Never clashes with one of ours.
      sku: The item code, sometimes in lower case.
      movement_type: "`receipt`, `return`, `pick` or `scrap`."
      qty: How many packs moved. Always positive.
      pack: What the quantity counts, `each` (single units) or `case`.
      status: "`posted` or `void`."
      booked_on: The stock day, as YYYY-MM-DD or YYYY/MM/DD.
  stock_counts:
    description: Physical counts. An item is counted at most once a day in a warehouse.
    key: [count_id]
    columns:
      count_id: Identifies the count.
      sku: The item code.
      warehouse: "`north`, `south` or `harbour`."
      counted_on: The stock day of the count, as YYYY-MM-DD.
      status: "`approved`, `disputed` or `draft`."
      counted_units: Single units found, or -1 when the shelf could not be reached.
  items:
    description: The item catalogue. New items can move for weeks before they are listed, always as single units.
    key: [sku]
    columns:
      sku: The item code.
      category: "`fasteners`, `tools`, `paint` or `garden`."
      case_size: Units in one case.
      unit_cost: US dollars for one unit.
      lead_days: Days from order to delivery as the supplier quotes them; null when there is no quote.
  purchase_orders:
    description: Purchase orders for one item each, one row per revision.
    key: [order_id, revision]
    columns:
      order_id: Identifies the order.
      sku: The item code.
      warehouse: Where it will be delivered.
      revision: A whole number, exported as text, that rises with each change.
      status: "`open`, `confirmed` or `cancelled`."
      ordered_units: Units ordered.
      received_units: Units delivered so far; null when there are none.
stages:
  - id: own_movements
    inputs: [movements]
    code: stages/own_movements.py
    contract: {columns: [movement_id, sku, warehouse, quantity, moved_on], not_null: [movement_id, sku]}
  - id: partner_movements
    inputs: [partner_report]
    code: stages/partner_movements.py
    contract: {columns: [movement_id, sku, warehouse, qty, moved_on], not_null: [movement_id, sku]}
  - id: catalogue
    inputs: [items]
    code: stages/catalogue.py
    contract: {unique: [sku], not_null: [lead_days], range: {lead_days: [1, 90]}}
  - id: posted_movements
    inputs: [own_movements, partner_movements, catalogue]
    code: stages/posted_movements.py
    contract: {columns: [movement_id, sku, warehouse, moved_on, movement_type, units]}
  - id: opening_counts
    inputs: [stock_counts]
    code: stages/opening_counts.py
    contract: {unique: [sku, warehouse], not_null: [counted_units], range: {counted_units: [0, null]}}
  - id: stock_ledger
    inputs: [posted_movements, opening_counts]
    code: stages/stock_ledger.sql
    contract: {columns: [movement_id, balance], not_null: [balance]}
  - id: peak_demand
    inputs: [posted_movements]
    code: stages/peak_demand.py
    contract: {unique: [sku, warehouse], range: {peak_units: [0, null]}}
  - id: on_order
    inputs: [purchase_orders]
    code: stages/on_order.sql
    contract: {unique: [sku, warehouse], not_null: [on_order], range: {on_order: [0, null]}}
  - id: positions
    inputs: [stock_ledger, opening_counts, catalogue, on_order]
    code: stages/positions.sql
    contract: {unique: [sku, warehouse], not_null: [on_order], range: {stock_value: [0, null]}}
  - id: reorder_list
    inputs: [positions, catalogue, peak_demand]
    code: stages/reorder_list.py
    contract: {unique: [sku, warehouse], not_null: [cases], range: {cases: [1, null]}}
outputs:
  stock_ledger:
    description: One row per movement that is not yet reflected in an opening count.
    columns:
      movement_id: Identifies the movement.
      sku: The item code.
      warehouse: Where it happened.
      moved_on: The stock day, as YYYY-MM-DD.
      units: Single units, positive into stock and negative out of it.
      balance: Book stock of the item in that warehouse just after this movement. It can be negative.
  positions:
    description: One row per item and warehouse that has an opening count or a ledger entry.
    columns:
      sku: The item code.
      warehouse: The warehouse.
      on_hand: Book stock in units. It can be negative.
      on_order: Units still to be delivered.
      stock_value: US dollars at unit cost, unrounded. Null for an unlisted item.
  reorder_list:
    description: One row per listed item and warehouse that needs an order.
    columns:
      sku: The item code.
      warehouse: The warehouse.
      reorder_point: The level, in units, that stock on hand and on order should reach together.
      shortfall: Units by which they fall short of it.
      cases: Cases to order.
rules:
  item_codes: Item codes are compared and published in upper case, without padding.
  stock_day: >-
    Our own movements belong to the calendar day on which they were scanned in __ZONE__. The partner's belong to the day
    it reports, in either of its layouts.
  posted: Every posted movement counts, ours and the partner's alike. Void ones never do.
  units: >-
    Stock is kept in single units, a case counting as the item's case size. Receipts and returns add to stock; picks and
    scrap take from it.
  unlisted_items: An item missing from the catalogue still has its ledger and its position, but is not valued or reordered.
  opening_count: >-
    The opening count of an item in a warehouse is its most recent approved count that reached the shelf.
  count_day: >-
    A count is taken __COUNT_DAY_TEXT__. Earlier movements are excluded from the ledger. Where an item has no opening
    count in a warehouse, all its movements there are entered.
  ledger_balance: >-
    The balance of an item in a warehouse starts from its opening count, or from zero, and changes one movement at a
    time, day by day and within a day in rising order of movement id.
  position: >-
    Stock on hand is the opening count plus every ledger entry, for each item and warehouse. With nothing on order for
    that warehouse, zero is shown.
  on_order: >-
    Only the highest revision of a purchase order is used. If that is open or confirmed, its units not yet received are
    on order, and such orders add up for each item and warehouse.
  peak_demand: >-
    Peak demand is the most units of an item picked from a warehouse within any __WINDOW__ consecutive calendar days. It
    includes picks from before the count too. Without picks it is zero.
  reorder_point: >-
    The reorder point is the daily rate at peak demand times the lead time, rounded up, plus __SAFETY__ units of safety
    stock. The lead time is the supplier's quote, or __DEFAULT_LEAD__ days without one.
  reorder_quantity: >-
    An item is reordered when stock on hand and on order together are below the reorder point. The shortfall is rounded
    up to whole cases.
