family: incident
difficulty: expert
max_steps: 25
summary: Faults in two upstream tables block a third, so order matters.
rows: 100
penalties:
  per_error: 0.0075
  free_step_share: 0.4
  max_step_penalty: 0.05
  cost_budget: 20
  per_unit_over_budget: 0.02
severity: P1
ticket: |
  INCIDENT #3091 (P1): engagement dashboards have been wrong for 48 hours.
  The dependency order is `events` -> `sessions` -> `user_summary`, and all three must match their expected schema.
  - `events` has each user's latest event. event_type must be exactly click, view or purchase. Keep every event.
  - `sessions` has one row per session. Drop the rows without a session_id.
  - `user_summary` was never built. It has one row per session, with the latest event of that session's user.
  A join reads the current version of its inputs, so repair them first.
alerts:
  - "kafka consumer: a new deserialiser was deployed two days ago"
  - "engagement dashboard: the filter event_type = 'click' matches few rows"
  - "spark job sessions_hourly: output schema changed"
  - "id generator: requests throttled"
  - "user_summary: build aborted, the join keys differ in type"
  - "cdn: error rate 0.2% in one region"
  - "events: consumer lag of 3 seconds, possibly duplicates (unconfirmed)"
targets:
  events:
    key: event_id
    columns: {event_id: int64, user_id: int64, event_type: str}
  sessions:
    key: session_id
    columns: {session_id: str, user_id: int64, session_duration: float64}
  user_summary:
    key: session_id
    source: sessions
    columns: {session_id: str, user_id: int64, session_duration: float64, event_id: int64, event_type: str}
checks:
  - {table: events, column: event_type, type: format, pattern: click|view|purchase, rule: have an unknown event_type}
  - {table: sessions, column: session_id, type: missing, rule: have no session_id}
  - {table: user_summary, column: event_type, type: format, pattern: click|view|purchase, rule: have an unknown event_type}
  - {table: user_summary, column: session_id, type: missing, rule: have no session_id}
rubric:
  - {name: event_type, weight: 0.2, table: events, columns: [event_type]}
  - {name: session_duration, weight: 0.15, table: sessions, columns: [session_duration]}
  - {name: sessions without an id, weight: 0.15, table: sessions, wants: dropped}
  - {name: user_id, weight: 0.15, table: sessions, columns: [user_id]}
  - {name: the join, weight: 0.1, table: user_summary, columns: [event_id]}
  - {name: a clean summary, weight: 0.25, table: user_summary, columns: [event_type, user_id, session_duration]}
repair:
  - {action_type: normalize_values, table: events, column: event_type, method: trim}
  - {action_type: cast_type, table: sessions, column: session_duration, target_type: float64}
  - {action_type: filter_rows, table: sessions, column: session_id, operator: notnull}
  - {action_type: cast_type, table: sessions, column: user_id, target_type: int64}
  - {action_type: join_tables, left: sessions, right: events, "on": user_id, how: left, output: user_summary}
