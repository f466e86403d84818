split: test
organization: a translation and interpreting agency
currency: CHF
account:
  {name: client, table: clients, prefix: CL-, since: first_ordered_on, categories: {
    client_field: [legal, life_sciences, technical, government], agreement: [framework, ad_hoc, subscription]}}
item:
  {name: language_pair, table: language_pairs, prefix: LP, since: offered_from, categories: {
    source_language: [de, en, fr, it], supply: [common, limited, rare]}}
site:
  {name: office, table: offices, since: opened_on, categories: {
    time_zone_group: [europe, americas, asia], team: [in_house, freelance_desk, partner]}}
device:
  {name: workstation, table: workstations, prefix: WS, software: the translation workbench, models: [desktop_pro,
    web_editor, laptop_lite]}
events:
  - name: translation_job
    table: translation_jobs
    prefix: TJ
    timestamp: assigned_at
    description: When the translator accepted it
    completion:
      {name: closed_at, description: When the project manager closed it, duration: turnaround, typical_minutes: 2900}
    valid_statuses: [delivered, revised]
    pending_status: client_query
    invalid_statuses: [cancelled, test_piece]
    categories: {workflow: [human, post_edited, transcreation], file_format: [word_processor, layout, xml, pdf]}
    flags: {is_certified: needs a sworn certificate, is_rush: is a rush job}
    amount: {name: job_price, description: What the client pays for the translation, typical: 480, kind: charge}
    quantity: {name: standard_pages, unit: standard pages, typical: 14}
    measurement: {name: editing, unit: hours, typical: 6, small_unit: minutes, factor: 60}
    control_table: memory_server_log
    control_system: the translation memory server
  - name: interpreting_assignment
    table: interpreting_assignments
    prefix: IA-
    timestamp: started_at
    description: When the interpreter started
    completion:
      {name: ended_at, description: When the interpreter was released, duration: assignment, typical_minutes: 140}
    valid_statuses: [attended, overran]
    pending_status: timesheet_missing
    invalid_statuses: [no_show, cancelled]
    categories: {mode: [consecutive, simultaneous, whispered], setting: [hearing, meeting, conference, video_call]}
    flags: {needs_booth: needs a booth}
    amount: {name: assignment_fee, description: What the client pays for the interpreter, typical: 620, kind: charge}
    quantity: {name: participant_count, unit: participants, typical: 8}
    measurement: {name: travelled, unit: km, typical: 44, small_unit: m, factor: 1000}
    control_table: signed_timesheets
    control_system: the clients' signed timesheets
  - name: subtitling_task
    table: subtitling_tasks
    timestamp: opened_at
    description: When the subtitler opened the video
    completion: {name: exported_at, description: When the file was exported, duration: subtitling, typical_minutes: 380}
    valid_statuses: [delivered, conformed]
    pending_status: in_review
    invalid_statuses: [picture_changed, cancelled]
    categories:
      subtitle_type: [interlingual, hard_of_hearing, forced]
      timing: [from_template, from_scratch, automatic]
    flags: {is_burned_in: is burned into the picture}
    amount: {name: subtitling_price, description: What the client pays for the subtitles, typical: 330, kind: charge}
    measurement: {name: runtime, unit: minutes, typical: 26, small_unit: seconds, factor: 60}
    control_table: media_portal_log
    control_system: the media portal
  - name: quality_review
    table: quality_reviews
    prefix: QR
    timestamp: scored_at
    description: When the reviser scored the sample
    valid_statuses: [passed, failed]
    pending_status: in_arbitration
    invalid_statuses: [wrong_version, calibration]
    categories:
      main_error: [terminology, accuracy, style, omission]
      review_trigger: [routine, complaint, new_translator]
    flags: {is_blind: is done blind}
    quantity: {name: errors_found, unit: errors, typical: 7}
    measurement: {name: revising, unit: minutes, typical: 50, small_unit: seconds, factor: 60}
    control_table: checker_reports
    control_system: the automatic checker
