version: 1
name: receivables_ageing
held_out: true
description: >-
  Ages what customers owed the group's two companies at the close of __AS_OF__, and sets the provision for bad debts.
  Credit control chases from it and the auditors test it.
parameters:
  as_of: ["2025-02-28", "2025-03-14", "2025-03-31"]
  bands:
    - {late: 30, serious: 60, doubtful: 90}
    - {late: 31, serious: 61, doubtful: 91}
    - {late: 15, serious: 45, doubtful: 100}
  default_terms: [net_14, net_30]
  serious_rate: [0.25, 0.35, 0.4]
  clearing_days: [3, 5]
  write_off_cents: [500, 1000, 2000]
  public_grace: [10, 20]
sources:
  invoices:
    description: Sales invoices of both companies since the books opened on 2024-09-01.
    key: [invoice_no]
    columns:
      invoice_no: Identifies the invoice across the group.
      company: "`trading` or `services`."
      customer_no: The customer's number within that company.
      issued_on: The invoice date, as YYYY-MM-DD.
      status: "`issued`, `disputed`, `draft` or `void`."
      amount: The total including tax, in dollars.
      purchase_order: The customer's order number. Null if they gave none.
  bank_receipts:
    description: Money received, from the bank statement. An invoice can be paid in parts.
    key: [receipt_id]
    columns:
      receipt_id: Identifies the receipt.
      reference: The invoice number as the payer typed it. Null if they gave none.
      received_at: When it arrived, as YYYY-MM-DD HH:MM:SS in local time.
      method: "`transfer`, `direct_debit` or `cheque`."
      amount: Dollars received.
      return_code: "`no_funds` or `recalled` if the money went back. Otherwise null."
  credit_notes:
    description: Credit notes raised up to the report date, from credit control's spreadsheet. An invoice can have several.
    key: [credit_no]
    columns:
      credit_no: Identifies the note.
      invoice_no: The invoice credited, in upper case.
      amount: Dollars, as text with grouping commas, such as 1,250.00.
      approval: "`granted` or `refused`. Null if the note needed no approval."
  customers:
    description: The customer lists of both companies. New customers can be missing.
    key: [company, customer_no]
    columns:
      company: "`trading` or `services`."
      customer_no: The customer's number. The same number means a different customer in each company.
      sector: "`retail`, `industry` or `public`."
      terms: "`net_14`, `net_30` or `month_following`. Null if none were agreed."
stages:
  - id: open_terms
    inputs: [invoices, customers]
    code: stages/open_terms.py
    contract: {not_null: [issued_on, terms], unique: [invoice_no]}
  - id: receipts
    inputs: [bank_receipts]
    code: stages/receipts.py
    contract: {columns: [invoice_no, received_at, paid_cents], range: {paid_cents: [0, null]}}
  - id: balances
    inputs: [open_terms, receipts, credit_notes]
    code: stages/balances.sql
    contract: {columns: [invoice_no, open_cents], unique: [invoice_no]}
  - id: due_items
    inputs: [balances]
    code: stages/due_items.sql
    contract: {not_null: [due_on], range: {open_cents: [1, null]}}
  - id: aged_items
    inputs: [due_items]
    code: stages/aged_items.py
    contract: {not_null: [band, provision], range: {provision: [0, null]}}
  - id: aged_debt
    inputs: [aged_items]
    code: stages/aged_debt.sql
    contract: {not_null: [provision, average_days], unique: [company, customer_no, band]}
outputs:
  aged_debt:
    description: One row per customer and ageing band in which they have an open invoice.
    columns:
      company: The company that is owed.
      customer_no: The customer's number in that company.
      band: "`current`, `recent`, `late`, `serious` or `doubtful`."
      invoices: How many invoices are open.
      open_amount: Their total open balance, in dollars, to the cent.
      provision: Their total provision, in dollars, not rounded.
      oldest_days: The greatest days overdue among them. Negative if none is due yet.
      average_days: Their days overdue, averaged with the open balances as weights, not rounded.
rules:
  invoices: Issued and disputed invoices dated on or before __AS_OF__ are receivable. Drafts and void invoices are not.
  cents: Invoices and receipts count to the exact cent.
  customers: >-
    A customer is identified by company and number together. An invoice is still receivable when its customer is missing
    from the list; the sector is then `unknown`.
  receipts: >-
    Receipts are added up against the invoice that they name, ignoring letter case and surrounding whitespace. They
    count if they arrived from 2024-09-01 to the end of __AS_OF__. Returned money does not count.
  credits: Every credit note that was not refused reduces its invoice by its full amount, to the cent.
  balance: >-
    An invoice's balance is its amount less all its receipts and all its credit notes, of which it may have none. It is
    open if the balance is above zero.
  due_dates: >-
    On `net_14` and `net_30` an invoice is due 14 and 30 days after its date. On `month_following` it is due on the 15th
    of the next calendar month. With no terms on record, `__DEFAULT_TERMS__` applies.
  bands: >-
    Days overdue run from the due date to __AS_OF__. An invoice is `current` until it is 1 day overdue, `recent` from
    day 1, `late` from day __BANDS_LATE__, `serious` from day __BANDS_SERIOUS__ and `doubtful` from day
    __BANDS_DOUBTFUL__.
  provision: >-
    The provision is a share of the open balance in dollars: nothing if current, 0.02 if recent, 0.1 if late,
    __SERIOUS_RATE__ if serious and 0.8 if doubtful.
  report: The report counts each open invoice once, under its own company, customer and band.
