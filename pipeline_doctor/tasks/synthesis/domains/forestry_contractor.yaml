split: validation
organization: a forestry contractor
currency: EUR
account:
  {name: landowner, table: landowners, prefix: LO-, since: contracted_on, categories: {
    ownership: [private, municipal, state, church], certification: [certified, group_scheme, uncertified]}}
item:
  {name: timber_type, table: timber_types, since: priced_from, categories: {
    wood_type: [softwood, hardwood, mixed], rotation: [medium, long, short]}}
site:
  {name: forest_district, table: forest_districts, prefix: FD, since: surveyed_on, categories: {
    terrain: [flat, rolling, steep, peat], road_access: [all_year, winter_only, dry_season]}}
device:
  {name: field_computer, table: field_computers, prefix: FC-, software: the forest operations software,
    models: [cab_12, cab_15, belt_pack]}
events:
  - name: felling
    table: fellings
    timestamp: started_at
    description: When the harvester entered the stand
    completion:
      {name: ended_at, description: When the harvester left the stand, duration: harvesting, typical_minutes: 520}
    valid_statuses: [measured, check_scaled]
    pending_status: awaiting_scaling
    invalid_statuses: [halted, calibration]
    categories: {cut_type: [thinning, clear_fell, salvage], assortment: [sawlog, pulpwood, energy_wood]}
    flags: {is_windblown: is in windblown timber}
    amount: {name: stumpage, description: What the landowner is paid for the timber, typical: 5200, kind: payout}
    quantity: {name: log_stacks, unit: stacks, typical: 7}
    measurement: {name: solid_volume, unit: m3, typical: 120, small_unit: litres, factor: 1000}
    control_table: mill_scale_tickets
    control_system: the sawmill's log scanner
  - name: planting
    table: plantings
    prefix: PL
    timestamp: began_at
    description: When the crew began
    completion: {name: finished_at, description: When the crew stopped, duration: planting, typical_minutes: 400}
    valid_statuses: [established, beaten_up]
    pending_status: awaiting_survey
    invalid_statuses: [frozen_ground, cancelled]
    categories: {stock_type: [container, bare_root, cutting], ground_preparation: [mounded, scarified, unprepared]}
    flags: {needs_guards: needs browsing guards}
    amount: {name: planting_charge, description: What the landowner pays for planting, typical: 1900, kind: charge}
    quantity: {name: tray_count, unit: trays, typical: 48}
    measurement: {name: planted, unit: ha, typical: 4, small_unit: ares, factor: 100}
    control_table: nursery_dispatches
    control_system: the tree nursery
  - name: timber_cruise
    table: timber_cruises
    timestamp: cruised_at
    description: When the forester walked the stand
    valid_statuses: [accepted, revised]
    pending_status: unchecked
    invalid_statuses: [wrong_stand, superseded]
    categories: {cruise_method: [fixed_plot, relascope, full_tally], purpose: [sale, management_plan, inheritance]}
    flags: {found_bark_beetle: finds bark beetle}
    amount: {name: standing_value, description: What the standing timber is worth, typical: 38000, kind: value}
    quantity: {name: plot_count, unit: plots, typical: 12}
    measurement: {name: cruised, unit: ha, typical: 9, small_unit: ares, factor: 100}
    control_table: gnss_tracks
    control_system: the forester's satellite receiver
  - name: road_repair
    table: road_repairs
    prefix: RR-
    timestamp: opened_at
    description: When the grader started
    completion: {name: closed_at, description: When the road was reopened, duration: repair, typical_minutes: 360}
    valid_statuses: [finished, patched]
    pending_status: awaiting_inspection
    invalid_statuses: [rained_off, duplicate]
    categories: {work_type: [grading, ditching, culvert, gravelling], damage_cause: [haulage, thaw, washout]}
    flags: {crosses_stream: crosses a stream}
    quantity: {name: gravel_loads, unit: loads, typical: 6}
    measurement: {name: repaired, unit: m, typical: 650, small_unit: cm, factor: 100}
    control_table: quarry_dockets
    control_system: the gravel pit
