split: train
organization: an outsourced contact centre
currency: GBP
account:
  {name: client, table: clients, prefix: CLI, since: contracted_on, categories: {
    client_sector: [retail, energy, travel, banking], commercial_model: [per_minute, per_contact, dedicated_team]}}
item:
  {name: skill, table: skills, prefix: SK, since: configured_on, categories: {
    line_of_business: [care, sales, retention, technical], language: [english, french, german, spanish]}}
site:
  {name: centre, table: centres, since: opened_on, categories: {
    shore: [onshore, nearshore, offshore], working_model: [office, hybrid, home]}}
device:
  {name: softphone, table: softphones, prefix: EXT, software: the agent desktop, models: [thin_client, laptop, browser]}
events:
  - name: inbound_call
    table: inbound_calls
    timestamp: queued_at
    description: When it joined the queue
    completion: {name: wrapped_at, description: When wrap-up ended, duration: handling, typical_minutes: 12}
    valid_statuses: [resolved, transferred]
    pending_status: awaiting_disposition
    invalid_statuses: [abandoned, test_call]
    categories:
      call_reason: [billing, order_status, complaint, cancellation]
      routed_from: [ivr, direct_dial, callback]
    flags: {is_out_of_hours: arrives out of hours}
    amount: {name: call_charge, description: What the client pays for the call, typical: 8, kind: charge}
    measurement: {name: talk, unit: minutes, typical: 7, small_unit: seconds, factor: 60}
    control_table: carrier_cdrs
    control_system: the telephone carrier
  - name: dialler_run
    table: dialler_runs
    prefix: DR-
    timestamp: launched_at
    description: When the agent joined the campaign
    completion:
      {name: stopped_at, description: When the agent left the campaign, duration: dialling, typical_minutes: 110}
    valid_statuses: [completed, list_exhausted]
    pending_status: compliance_review
    invalid_statuses: [aborted, dry_run]
    categories: {dial_mode: [preview, progressive, predictive], list_source: [lapsed, renewals, web_leads]}
    flags: {leaves_voicemail: leaves voicemails}
    amount: {name: campaign_charge, description: What the client pays for the run, typical: 58, kind: charge}
    quantity: {name: contacts_reached, unit: contacts, typical: 19}
    measurement: {name: connected, unit: minutes, typical: 62, small_unit: seconds, factor: 60}
    control_table: recorder_index
    control_system: the call recorder
  - name: chat
    table: chats
    prefix: cht_
    timestamp: accepted_at
    description: When the agent accepted it
    completion: {name: ended_at, description: When it ended, duration: conversation, typical_minutes: 15}
    valid_statuses: [resolved, escalated]
    pending_status: awaiting_customer
    invalid_statuses: [spam, bot_only]
    categories: {chat_channel: [web, in_app, messaging], sentiment: [neutral, positive, negative]}
    flags: {used_cobrowse: uses co-browsing}
    quantity: {name: message_count, unit: messages, typical: 18}
    measurement: {name: active, unit: minutes, typical: 9, small_unit: seconds, factor: 60}
    control_table: widget_transcripts
    control_system: the chat widget
  - name: service_credit
    table: service_credits
    prefix: SC
    timestamp: breached_at
    description: When the service level was missed
    valid_statuses: [credited, netted_off]
    pending_status: contested
    invalid_statuses: [excused, miscalculated]
    categories: {measure: [answer_speed, abandon_rate, quality], breach_cause: [absence, volume_spike, system_outage]}
    flags: {is_consecutive: follows another breach}
    amount: {name: credit_due, description: What the client is credited, typical: 210, kind: payout}
    quantity: {name: intervals_missed, unit: half-hours, typical: 5}
    control_table: workforce_reports
    control_system: the workforce management system
