family: quality
difficulty: easy
max_steps: 15
summary: Customer contacts with missing emails, missing phones and repeated rows.
rows: 35
issue_registry: true
penalties: {out_of_steps: 0.05}
ticket: |
  The CRM fails to import `contacts`.
  - Fill each missing email with "unknown@example.com".
  - Fill each missing phone with "N/A".
  - Remove exact duplicate rows. Keep one row for every contact.
targets:
  contacts:
    key: contact_id
    columns: {contact_id: int64, email: str, phone: str, city: str}
checks:
  - {table: contacts, column: email, type: missing, severity: critical, rule: have no email}
  - {table: contacts, column: phone, type: missing, rule: have no phone}
  - {table: contacts, type: duplicate, rule: repeat an earlier row}
rubric:
  - {name: email, weight: 0.4, table: contacts, columns: [email]}
  - {name: phone, weight: 0.3, table: contacts, columns: [phone]}
  - {name: duplicates, weight: 0.3, table: contacts, wants: unique}
repair:
  - {action_type: fill_nulls, column: email, strategy: constant, value: unknown@example.com}
  - {action_type: fill_nulls, column: phone, strategy: constant, value: N/A}
  - {action_type: drop_duplicates}
