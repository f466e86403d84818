family: quality
difficulty: hard
max_steps: 30
summary: Clinic appointments with seven kinds of defect at once.
rows: 65
issue_registry: true
penalties: {out_of_steps: 0.05}
ticket: |
  `appointments` was merged from several booking systems and must be cleaned for the clinic's audit.
  - Drop the rows without a patient_id.
  - appointment_date must be text in the form YYYY-MM-DD, and created_timestamp text in the form YYYY-MM-DDThh:mm:ss.
    Dates that end in the year put the month first if they have slashes, and the day first if they have dashes.
  - Drop the rows whose age is below 0 or above 130.
  - status must be scheduled, completed, cancelled or no_show. Correct other spellings; do not drop them.
  - department must be cardiology, orthopedics, neurology or pediatrics. Correct abbreviations and synonyms too.
  - Where an appointment_id repeats, keep its first row.
targets:
  appointments:
    key: appointment_id
    columns:
      appointment_id: int64
      patient_id: str
      appointment_date: str
      created_timestamp: str
      age: int64
      status: str
      department: str
      room: int64
checks:
  - {table: appointments, column: patient_id, type: missing, severity: critical, rule: have no patient_id}
  - table: appointments
    column: appointment_date
    type: format
    pattern: '\d{4}-\d\d-\d\d'
    rule: have an appointment_date not in the form YYYY-MM-DD
  - table: appointments
    column: created_timestamp
    type: format
    severity: minor
    pattern: '\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d'
    rule: have a created_timestamp not in the form YYYY-MM-DDThh:mm:ss
  - {table: appointments, column: age, type: outlier, range: [0, 130], rule: have an age outside 0 to 130}
  - table: appointments
    column: status
    type: format
    pattern: scheduled|completed|cancelled|no_show
    rule: have an unknown status
  - table: appointments
    column: department
    type: format
    severity: minor
    pattern: cardiology|orthopedics|neurology|pediatrics
    rule: have an unknown department
  - {table: appointments, column: appointment_id, type: duplicate, severity: critical, rule: repeat an earlier appointment_id}
rubric:
  - {name: missing patients, weight: 0.2, table: appointments, wants: dropped}
  - {name: appointment_date, weight: 0.15, table: appointments, columns: [appointment_date]}
  - {name: created_timestamp, weight: 0.15, table: appointments, columns: [created_timestamp]}
  - {name: impossible ages, weight: 0.15, table: appointments, wants: dropped}
  - {name: status, weight: 0.15, table: appointments, columns: [status]}
  - {name: department, weight: 0.1, table: appointments, columns: [department]}
  - {name: duplicates, weight: 0.1, table: appointments, wants: unique}
repair:
  - {action_type: filter_rows, column: patient_id, operator: notnull}
  - {action_type: cast_type, column: appointment_date, target_type: datetime, output_format: "%Y-%m-%d"}
  - {action_type: cast_type, column: created_timestamp, target_type: datetime, output_format: "%Y-%m-%dT%H:%M:%S"}
  - {action_type: filter_outliers, column: age, method: bounds, lower: 0, upper: 130}
  - action_type: normalize_values
    column: status
    method: map
    mapping: {Scheduled: scheduled, COMPLETED: completed, cancled: cancelled, no show: no_show}
  - action_type: normalize_values
    column: department
    method: map
    mapping: {Cardio: cardiology, ORTHO: orthopedics, neuro: neurology, kids: pediatrics}
  - {action_type: drop_duplicates, subset: [appointment_id]}
