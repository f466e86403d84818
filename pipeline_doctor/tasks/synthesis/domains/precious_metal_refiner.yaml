split: test
organization: a precious metal refiner
currency: CHF
account:
  {name: depositor, table: depositors, prefix: DP, since: approved_on, categories: {
    depositor_type: [jeweller, scrap_dealer, watchmaker, dental_lab], due_diligence: [standard, enhanced, simplified]}}
item:
  {name: metal_grade, table: metal_grades, since: quoted_from, categories: {
    metal: [gold, silver, platinum, palladium], fineness_band: [medium, high, low]}}
site:
  {name: refinery, table: refineries, prefix: RF, since: accredited_on, categories: {
    process: [electrolytic, chlorination, wet_chemical], customs_status: [domestic, bonded, free_port]}}
device:
  {name: balance, table: balances, prefix: BAL-, software: the balance firmware, models: [precision_6, precision_32,
    platform_60]}
events:
  - name: scrap_lot
    table: scrap_lots
    prefix: LOT
    timestamp: weighed_in_at
    description: When the parcel was opened and weighed
    completion: {name: settled_at, description: When the lot was closed, duration: outturn, typical_minutes: 5800}
    valid_statuses: [settled, advanced]
    pending_status: umpire_assay
    invalid_statuses: [returned, seized]
    categories:
      scrap_form: [jewellery, filings, sweeps, casting_sprues]
      settled_as: [bank_transfer, metal_account, bars]
    flags: {is_witnessed: is melted in front of the depositor}
    amount: {name: settlement, description: What the depositor is paid for the metal, typical: 36000, kind: payout}
    quantity: {name: bag_count, unit: bags, typical: 4}
    measurement: {name: gross_weight, unit: g, typical: 1250, small_unit: mg, factor: 1000}
    control_table: vault_intake_log
    control_system: the vault
  - name: melt
    table: melts
    timestamp: charged_at
    description: When the crucible was charged
    completion: {name: poured_at, description: When the melt was poured, duration: melting, typical_minutes: 45}
    valid_statuses: [homogeneous, remelted]
    pending_status: awaiting_sample
    invalid_statuses: [crucible_failed, wash_melt]
    categories: {furnace: [induction, gas, resistance], flux: [borax, soda_ash, nitre]}
    flags: {has_deleterious: contains cadmium or beryllium}
    amount: {name: melting_fee, description: What the depositor pays for the melt, typical: 160, kind: charge}
    quantity: {name: pin_samples, unit: samples, typical: 3}
    measurement: {name: after_melt, unit: g, typical: 1180, small_unit: mg, factor: 1000}
    control_table: furnace_log
    control_system: the furnace controller
  - name: assay
    table: assays
    prefix: AS-
    timestamp: sampled_at
    description: When the sample was weighed
    completion: {name: reported_at, description: When the assayer reported, duration: assay, typical_minutes: 420}
    valid_statuses: [agreed, repeated]
    pending_status: out_of_tolerance
    invalid_statuses: [spoiled, proof_sample]
    categories: {method: [fire_assay, x_ray, spectrometry, titration], sample_form: [pin, drilling, button]}
    flags: {is_certified: comes with a certificate}
    amount: {name: assay_fee, description: What the depositor pays for the assay, typical: 85, kind: charge}
    quantity: {name: replicate_count, unit: replicates, typical: 3}
    control_table: assay_office_register
    control_system: the sworn assayer
  - name: bar_casting
    table: bar_castings
    timestamp: cast_at
    description: When the bars were cast
    valid_statuses: [stamped, restamped]
    pending_status: awaiting_inspection
    invalid_statuses: [underweight, surface_defect]
    categories: {bar_type: [kilobar, small_cast, minted], packing: [sealed_card, box, pallet]}
    flags: {has_own_mark: carries the depositor's mark}
    quantity: {name: bar_count, unit: bars, typical: 12}
    measurement: {name: fine_weight, unit: kg, typical: 9, small_unit: g, factor: 1000}
    control_table: serial_number_register
    control_system: the bar marking press
