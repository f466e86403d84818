split: train
organization: a contract machine shop
currency: USD
account:
  {name: customer, table: customers, prefix: C, since: approved_on, categories: {
    industry: [automotive, aerospace, medical, hydraulics], credit_terms: [net_30, net_60, prepaid]}}
item:
  {name: part, table: parts, prefix: PN-, since: released_on, categories: {
    material: [aluminum, steel, titanium, brass], tolerance_class: [standard, precision, ultra]}}
site:
  {name: work_cell, table: work_cells, prefix: WC, since: installed_on, categories: {
    process: [milling, turning, grinding, edm], staffing: [attended, lights_out, robot_tended]}}
device: {name: terminal, table: terminals, software: the shop-floor client, models: [panel_12, panel_15, rugged_tab]}
events:
  - name: job
    table: jobs
    prefix: J
    timestamp: clocked_on_at
    description: When the operator clocked on
    completion: {name: clocked_off_at, description: When the operator clocked off, duration: run, typical_minutes: 310}
    valid_statuses: [accepted, accepted_on_concession]
    pending_status: on_quality_hold
    invalid_statuses: [scrapped, cancelled]
    categories: {shift: [day, swing, night], job_type: [repeat, first_article, prototype]}
    flags: {is_expedited: is expedited, needs_certs: needs material certificates}
    amount: {name: job_price, description: What the customer is invoiced, typical: 1250, kind: charge}
    quantity: {name: good_pieces, unit: pieces, typical: 48}
    measurement: {name: spindle_time, unit: hours, typical: 5, small_unit: minutes, factor: 60}
    control_table: cycle_counter_log
    control_system: the machine controller
  - name: setup
    table: setups
    timestamp: torn_down_at
    description: When the previous fixture came off
    completion: {name: proved_at, description: When the setter signed off, duration: changeover, typical_minutes: 75}
    valid_statuses: [proved, proved_after_offset]
    pending_status: awaiting_inspection
    invalid_statuses: [abandoned, training]
    categories: {workholding: [vise, chuck, custom_fixture], program_source: [library, edited, new]}
    flags: {needs_probing: needs in-machine probing}
    amount: {name: setup_charge, description: What the customer pays for the changeover, typical: 180, kind: charge}
    quantity: {name: tools_loaded, unit: tools, typical: 11}
    control_table: presetter_log
    control_system: the tool presetter
  - name: nonconformance
    table: nonconformances
    prefix: NCR-
    timestamp: raised_at
    description: When the inspector raised it
    completion:
      {name: dispositioned_at, description: When the review board ruled, duration: review, typical_minutes: 2800}
    valid_statuses: [scrap, rework]
    pending_status: awaiting_customer
    invalid_statuses: [within_tolerance, duplicate]
    categories:
      defect: [dimension, finish, burr, thread]
      found_at_stage: [in_process, final_inspection, customer_receiving]
    flags: {is_repeat: has happened before}
    amount: {name: credit_due, description: What the customer is credited, typical: 260, kind: payout}
    quantity: {name: pieces_affected, unit: pieces, typical: 6}
    control_table: cmm_reports
    control_system: the coordinate measuring machine
  - name: material_issue
    table: material_issues
    prefix: MI
    timestamp: issued_at
    description: When the stock left the rack
    valid_statuses: [issued, partly_issued]
    pending_status: heat_number_missing
    invalid_statuses: [returned, wrong_alloy]
    categories: {stock_form: [bar, plate, tube, casting], ownership: [shop_stock, consigned, bought_to_order]}
    flags: {is_remnant: is cut from a remnant}
    quantity: {name: blank_count, unit: blanks, typical: 30}
    measurement: {name: issued, unit: kg, typical: 64, small_unit: g, factor: 1000}
    control_table: saw_log
    control_system: the band saw's counter
