version: 1
name: multi_source_reconciliation
description: Reconciles a quarter's invoices with the bank's payments, to show what each account still owes.
parameters:
  write_off: [0.5, 1.0, 2.0]
sources:
  invoices:
    description: Every saved version of every invoice, in no particular order.
    key: [invoice_id, saved_at]
    columns:
      invoice_id: Identifies the invoice. A correction keeps it.
      account_id: The account billed.
      amount: The invoice total in this version, in US dollars.
      saved_at: When this version was saved, as YYYY-MM-DD HH:MM:SS in UTC.
  payments:
    description: The bank's statement, one row per attempt to pay an invoice.
    key: [payment_id]
    columns:
      payment_id: Identifies the payment.
      invoice_id: The invoice that it pays.
      paid_amount: US dollars.
      status: "`settled`, or `returned` if the payer's bank refused it."
  accounts:
    description: Every open account, whether or not it was billed this quarter.
    key: [account_id]
    columns:
      account_id: Identifies the account.
      region: The sales region that looks after it.
stages:
  - id: current_invoices
    inputs: [invoices]
    code: stages/current_invoices.py
    contract: {not_null: [invoice_id, account_id, amount], unique: [invoice_id]}
  - id: received
    inputs: [payments]
    code: stages/received.py
    contract: {unique: [invoice_id], range: {paid: [0, null]}}
  - id: account_invoices
    inputs: [current_invoices, accounts]
    code: stages/account_invoices.py
    contract: {columns: [invoice_id, account_id, region, amount], not_null: [account_id, region]}
  - id: invoice_balances
    inputs: [account_invoices, received]
    code: stages/invoice_balances.py
    contract: {columns: [invoice_id, amount, paid, balance], not_null: [paid], range: {paid: [0, null]}}
  - id: receivables
    inputs: [invoice_balances]
    code: stages/receivables.sql
    contract: {not_null: [account_id, region], unique: [account_id]}
outputs:
  receivables:
    description: One row for each account that was billed this quarter.
    columns:
      account_id: The account.
      region: Its sales region.
      invoices: How many invoices it was sent.
      billed: Their total, in US dollars.
      collected: What has been received against them, in US dollars.
      outstanding: What is still owed, in US dollars.
rules:
  latest_version: The most recently saved version of an invoice replaces all earlier ones.
  settled_only: Only settled payments count as received.
  billed_accounts: The report covers every invoice. An account with no invoice this quarter does not appear in it.
  unpaid: Nothing has been collected on an invoice with no settled payment, and all of it is owed.
  statement: The ledger imports the report by column name, so the names must be exactly the documented ones.
