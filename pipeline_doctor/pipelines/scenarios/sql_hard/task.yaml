family: sql
difficulty: hard
max_steps: 25
summary: Normalise flat hospital records into three tables bound by keys.
rows: 60
database: true
penalties: {per_error: 0.05}
ticket: |
  `hospital_records` repeats the details of a patient and a doctor in every row. Split it into three tables, with
  exactly these columns:
  - patients(id, patient_code, birth_date): one row per patient_code
  - doctors(id, doctor_code, specialty): one row per doctor_code
  - appointments(id, patient_id, doctor_id, appointment_date, diagnosis): one row per record. Identical records are
    separate visits; keep them all.
  In each, id is the declared PRIMARY KEY, never null, with values of your choice. patient_id and doctor_id are declared
  FOREIGN KEYs to patients(id) and doctors(id). Joining the three must reproduce the original records exactly.
  You may keep or drop `hospital_records`.
targets:
  patients:
    source: hospital_records
    query: SELECT patient_code, birth_date FROM patients
  doctors:
    source: hospital_records
    query: SELECT doctor_code, specialty FROM doctors
  appointments:
    source: hospital_records
    query: SELECT appointment_date, diagnosis FROM appointments WHERE patient_id NOT NULL AND doctor_id NOT NULL
  rebuilt:
    source: hospital_records
    published: false
    query: >-
      SELECT p.patient_code, p.birth_date, d.doctor_code, d.specialty, a.appointment_date, a.diagnosis
      FROM appointments a JOIN patients p ON p.id = a.patient_id JOIN doctors d ON d.id = a.doctor_id
rubric:
  - name: keys of patients
    weight: 0.1
    table: patients
    wants: whole
    requires: >-
      SELECT count(*) = 3 AND sum(pk) = 1 AND sum(pk AND lower(name) = 'id') AND NOT EXISTS (SELECT 1 FROM patients WHERE id IS NULL)
      FROM pragma_table_xinfo('patients')
    unmet: it needs exactly the ticket's columns, with id as its PRIMARY KEY and never null
  - name: keys of doctors
    weight: 0.1
    table: doctors
    wants: whole
    requires: >-
      SELECT count(*) = 3 AND sum(pk) = 1 AND sum(pk AND lower(name) = 'id') AND NOT EXISTS (SELECT 1 FROM doctors WHERE id IS NULL)
      FROM pragma_table_xinfo('doctors')
    unmet: it needs exactly the ticket's columns, with id as its PRIMARY KEY and never null
  - name: keys of appointments
    weight: 0.1
    table: appointments
    wants: whole
    requires: >-
      SELECT count(*) = 5 AND sum(pk) = 1 AND sum(pk AND lower(name) = 'id') AND NOT EXISTS (SELECT 1 FROM appointments WHERE id IS NULL)
      AND 2 = (
        SELECT count(DISTINCT lower("from")) FROM pragma_foreign_key_list('appointments')
        WHERE (lower("from"), lower("table"), lower(coalesce("to", 'id')))
        IN (VALUES ('patient_id', 'patients', 'id'), ('doctor_id', 'doctors', 'id'))
      )
      FROM pragma_table_xinfo('appointments')
    unmet: it needs exactly the ticket's columns, with id as its PRIMARY KEY and never null, and both FOREIGN KEYs
  - {name: rows of patients, weight: 0.1, table: patients, wants: whole}
  - {name: rows of doctors, weight: 0.1, table: doctors, wants: whole}
  - {name: rows of appointments, weight: 0.1, table: appointments, wants: whole}
  - {name: the join rebuilds the records, weight: 0.3, table: rebuilt, wants: whole}
repair:
  - action_type: execute_sql
    sql: |
      CREATE TABLE patients (id INTEGER PRIMARY KEY, patient_code TEXT NOT NULL UNIQUE, birth_date TEXT);
      INSERT INTO patients (patient_code, birth_date) SELECT DISTINCT patient_code, birth_date FROM hospital_records
  - action_type: execute_sql
    sql: |
      CREATE TABLE doctors (id INTEGER PRIMARY KEY, doctor_code TEXT NOT NULL UNIQUE, specialty TEXT);
      INSERT INTO doctors (doctor_code, specialty) SELECT DISTINCT doctor_code, specialty FROM hospital_records
  - action_type: execute_sql
    sql: |
      CREATE TABLE appointments (
        id INTEGER PRIMARY KEY,
        patient_id INTEGER NOT NULL REFERENCES patients (id),
        doctor_id INTEGER NOT NULL REFERENCES doctors (id),
        appointment_date TEXT,
        diagnosis TEXT
      );
      INSERT INTO appointments (patient_id, doctor_id, appointment_date, diagnosis)
      SELECT p.id, d.id, appointment_date, diagnosis
      FROM hospital_records JOIN patients p USING (patient_code) JOIN doctors d USING (doctor_code)
