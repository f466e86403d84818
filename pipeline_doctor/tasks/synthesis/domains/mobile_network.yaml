split: train
organization: a mobile network operator
currency: EUR
account:
  {name: subscriber, table: subscribers, since: activated_on, categories: {
    payment_type: [postpaid, prepaid, hybrid], market_segment: [consumer, soho, corporate]}}
item:
  {name: tariff, table: tariffs, prefix: TF, since: introduced_on, categories: {
    tariff_family: [sim_only, handset, data_only], commitment: [rolling, one_year, two_year]}}
site:
  {name: switching_centre, table: switching_centres, prefix: MSC, since: in_service_on, categories: {
    coverage_area: [metro, suburban, rural, coastal], backhaul: [fibre, microwave, leased_line]}}
device:
  {name: gateway, table: gateways, prefix: GW, software: the mediation software, models: [mg_40, mg_60, virtual_mg]}
events:
  - name: call
    table: calls
    timestamp: answered_at
    description: When the called party answered
    completion: {name: released_at, description: When the line was released, duration: connection, typical_minutes: 12}
    valid_statuses: [rated, rerated]
    pending_status: in_suspense
    invalid_statuses: [test_call, fraud_blocked]
    categories:
      destination: [national, international, premium_rate, satellite]
      bearer: [volte, wifi_calling, circuit]
    flags: {is_roaming: is made while roaming}
    amount: {name: rated_amount, description: What the subscriber is charged, typical: 8, kind: charge}
    measurement: {name: talk_time, unit: minutes, typical: 10, small_unit: seconds, factor: 60}
    control_table: interconnect_cdrs
    control_system: the interconnect partner
  - name: data_session
    table: data_sessions
    timestamp: attached_at
    description: When the bearer was set up
    completion:
      {name: detached_at, description: When the bearer was torn down, duration: attachment, typical_minutes: 140}
    valid_statuses: [closed, timed_out]
    pending_status: partial_record
    invalid_statuses: [duplicate_record, probe_traffic]
    categories: {radio: [lte, nr, umts], apn: [internet, mms, corporate_vpn]}
    flags: {is_tethered: uses tethering, is_throttled: is throttled}
    quantity: {name: handover_count, unit: handovers, typical: 6}
    measurement: {name: traffic, unit: mb, typical: 420, small_unit: kb, factor: 1000}
    control_table: policy_usage
    control_system: the policy server
  - name: bulk_message
    table: bulk_messages
    prefix: BM-
    timestamp: submitted_at
    description: When the subscriber submitted it
    completion:
      {name: reported_at, description: When the last delivery report arrived, duration: delivery, typical_minutes: 10}
    valid_statuses: [delivered, partly_delivered]
    pending_status: buffered
    invalid_statuses: [expired, spam_filtered]
    categories: {encoding: [gsm7, ucs2, binary], purpose: [alert, reminder, marketing]}
    flags: {has_sender_name: uses a branded sender name}
    amount: {name: messaging_charge, description: What the subscriber is charged for sending, typical: 9, kind: charge}
    quantity: {name: segment_count, unit: segments, typical: 55}
    control_table: smsc_log
    control_system: the message centre
  - name: top_up
    table: top_ups
    prefix: TU
    timestamp: credited_at
    description: When the balance was credited
    valid_statuses: [applied, applied_late]
    pending_status: awaiting_bank
    invalid_statuses: [reversed, declined]
    categories: {top_up_channel: [app, voucher, cash_machine, ivr], funding: [debit_card, cash, direct_debit]}
    flags: {is_automatic: is triggered by a low balance}
    amount: {name: face_value, description: What the subscriber pays, typical: 15, kind: charge}
    quantity: {name: validity_days, unit: days, typical: 28}
    measurement: {name: allowance, unit: gb, typical: 10, small_unit: mb, factor: 1000}
    control_table: acquirer_settlements
    control_system: the card acquirer
