split: validation
organization: a commercial law firm
currency: USD
account:
  {name: client, table: clients, since: engaged_on, categories: {
    client_type: [corporation, individual, nonprofit, government], fee_arrangement: [hourly, capped, retainer]}}
item:
  {name: service_line, table: service_lines, prefix: SL, since: established_on, categories: {
    practice_group: [litigation, corporate, employment, real_estate, patents],
    rate_card: [standard, preferred, premium]}}
site:
  {name: office, table: offices, prefix: OF, since: opened_on, categories: {
    jurisdiction: [new_york, delaware, california, texas], office_size: [main, regional, satellite]}}
device:
  {name: laptop, table: laptops, prefix: LT-, software: the practice management client, models: [slim_13, pro_14,
    virtual_desktop]}
events:
  - name: time_entry
    table: time_entries
    timestamp: worked_at
    description: When the timer was started
    completion:
      {name: reviewed_at, description: When the billing partner reviewed it, duration: prebill_review,
        typical_minutes: 8600}
    valid_statuses: [billed, written_down]
    pending_status: on_hold
    invalid_statuses: [written_off, transferred]
    categories:
      timekeeper_level: [associate, partner, paralegal, counsel]
      activity: [drafting, research, conference, court]
    flags: {is_block_billed: covers several tasks}
    amount: {name: fees, description: What the client is billed for the time, typical: 860, kind: charge}
    measurement: {name: recorded, unit: hours, typical: 4, small_unit: minutes, factor: 60}
    control_table: ebilling_lines
    control_system: the e-billing hub
  - name: court_filing
    table: court_filings
    prefix: FIL-
    timestamp: submitted_at
    description: When it was submitted
    completion: {name: answered_at, description: When the clerk answered, duration: clerk_review, typical_minutes: 380}
    valid_statuses: [docketed, docketed_after_cure]
    pending_status: deficiency_notice
    invalid_statuses: [rejected, withdrawn]
    categories: {document_type: [motion, complaint, brief, stipulation], court: [state, federal, appellate]}
    flags: {is_sealed: is filed under seal}
    amount: {name: filing_fee, description: What the client pays for the filing, typical: 210, kind: charge}
    quantity: {name: page_count, unit: pages, typical: 28}
    control_table: docket_entries
    control_system: the court's docket
  - name: review_batch
    table: review_batches
    prefix: RB
    timestamp: checked_out_at
    description: When a reviewer took it
    completion:
      {name: checked_in_at, description: When the reviewer returned it, duration: review, typical_minutes: 200}
    valid_statuses: [coded, recoded]
    pending_status: in_quality_control
    invalid_statuses: [reassigned, training_set]
    categories: {review_pass: [first_level, privilege, redaction], source_type: [email, chat, shared_drive]}
    flags: {has_foreign_language: contains foreign-language documents}
    quantity: {name: document_count, unit: documents, typical: 55}
    measurement: {name: reviewed, unit: mb, typical: 140, small_unit: kb, factor: 1000}
    control_table: platform_audit_log
    control_system: the discovery platform
  - name: trust_disbursement
    table: trust_disbursements
    prefix: TD
    timestamp: authorized_at
    description: When a partner authorized it
    valid_statuses: [cleared, reissued]
    pending_status: lien_hold
    invalid_statuses: [stopped, voided]
    categories: {funds_type: [settlement, unused_retainer, escrow], sent_by: [wire, check, ach]}
    flags: {needs_two_signatures: needs two signatures}
    amount: {name: disbursed_amount, description: What the client is paid from trust, typical: 14000, kind: payout}
    quantity: {name: days_held, unit: days, typical: 21}
    control_table: trust_bank_statements
    control_system: the bank that holds the trust account
