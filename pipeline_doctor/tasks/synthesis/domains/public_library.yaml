split: test
organization: a public library service
currency: CAD
account:
  {name: borrower, table: borrowers, since: carded_on, categories: {
    card_type: [adult, child, teen, institutional], residency: [resident, reciprocal, non_resident]}}
item:
  {name: collection, table: collections, prefix: COL, since: established_on, categories: {
    material: [books, films, audiobooks, periodicals], audience: [general, juvenile, scholarly]}}
site:
  {name: branch, table: branches, prefix: BR, since: opened_on, categories: {
    branch_size: [neighbourhood, district, central, bookmobile], ward: [riverside, hillcrest, eastgate]}}
device:
  {name: kiosk, table: kiosks, prefix: SC-, software: the circulation client, models: [self_check_3, self_check_4,
    staff_desk]}
events:
  - name: loan
    table: loans
    timestamp: checked_out_at
    description: When the items were checked out
    completion: {name: closed_at, description: When the loan was closed, duration: loan_period, typical_minutes: 24000}
    valid_statuses: [returned, renewed]
    pending_status: claims_returned
    invalid_statuses: [scanned_in_error, in_house_use]
    categories: {picked_from: [open_shelf, hold_shelf, display], returned_to: [same_branch, other_branch, book_drop]}
    flags: {is_overdue: comes back overdue}
    amount: {name: replacement_value, description: What the items would cost to replace, typical: 85, kind: value}
    quantity: {name: item_count, unit: items, typical: 4}
    control_table: security_gate_log
    control_system: the security gates
  - name: interlibrary_request
    table: interlibrary_requests
    prefix: ILL-
    timestamp: requested_at
    description: When the borrower asked for it
    completion: {name: closed_at, description: When the request was closed, duration: supply, typical_minutes: 14000}
    valid_statuses: [supplied, copied]
    pending_status: awaiting_lender
    invalid_statuses: [unfilled, cancelled]
    categories: {lender_type: [public, academic, national], shipped_by: [courier, mail, electronic]}
    flags: {is_reading_room_only: is for the reading room only}
    amount: {name: request_fee, description: What the borrower pays for the request, typical: 10, kind: charge}
    quantity: {name: volume_count, unit: volumes, typical: 3}
    measurement: {name: parcel, unit: g, typical: 1400, small_unit: mg, factor: 1000}
    control_table: union_catalogue_log
    control_system: the union catalogue
  - name: digitization_order
    table: digitization_orders
    prefix: DG
    timestamp: ordered_at
    description: When the borrower ordered the scans
    completion: {name: finished_at, description: When the order was closed, duration: scanning, typical_minutes: 4300}
    valid_statuses: [delivered, partly_delivered]
    pending_status: copyright_check
    invalid_statuses: [too_fragile, cancelled]
    categories: {original: [bound_volume, microfilm, map, photograph], resolution: [reading, print, archival]}
    flags: {is_for_publication: is meant for publication}
    amount: {name: scanning_fee, description: What the borrower pays for the scans, typical: 24, kind: charge}
    quantity: {name: page_count, unit: pages, typical: 32}
    measurement: {name: file_size, unit: mb, typical: 180, small_unit: kb, factor: 1000}
    control_table: scanner_counter_log
    control_system: the book scanner
  - name: book_donation
    table: book_donations
    timestamp: received_at
    description: When the borrower brought it in
    valid_statuses: [accessioned, sent_to_sale]
    pending_status: unsorted
    invalid_statuses: [mouldy, declined]
    categories: {condition: [good, like_new, worn], origin: [household, estate, book_club]}
    flags: {needs_tax_receipt: needs a tax receipt}
    quantity: {name: title_count, unit: titles, typical: 26}
    measurement: {name: boxed, unit: kg, typical: 13, small_unit: g, factor: 1000}
    control_table: accession_register
    control_system: the cataloguing department
