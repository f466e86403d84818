version: 1
name: support_tickets
description: >-
  Brings the stored helpdesk tickets up to date with the changes that have arrived since the last load, then reports
  response times, service levels and each queue's backlog.
parameters:
  lookback: [12, 24, 36, 48]
  zone: [America/Chicago, America/Denver, Australia/Sydney, Asia/Kolkata]
  target:
    - {method: le, words: at or before}
    - {method: lt, words: strictly before}
  escalated_tag: [vip, outage]
  timer_cap: [20, 25, 30, 35, 40]
sources:
  stored_tickets:
    description: >-
      The ticket table as the last load left it, with one row per ticket. Tickets erased on a privacy request are gone
      from here, though the feed keeps them.
    key: [ticket_id]
    columns: &ticket_columns
      ticket_id: Identifies the ticket.
      revision: Counts up from 1 with each change to the ticket.
      queue: "`billing`, `technical` or `accounts`."
      channel: "`email`, `chat` or `phone`."
      priority: "`P1` to `P4`."
      tag: "`spam`, `outage` or `vip`. Null for most tickets."
      created_at: When the ticket was opened, in UTC, as YYYY-MM-DD HH:MM:SS.
      solved_at: When it was solved, in the same form. Null while it is open, and emptied again when it is reopened.
      updated_at: When the helpdesk saved this revision, in the same form.
      received_at: When this revision reached the warehouse, in the same form. Usually minutes later, sometimes weeks.
  ticket_feed:
    description: Every revision that the helpdesk has delivered, loaded or not, in no order. Each is the whole ticket.
    key: [ticket_id, revision]
    columns: *ticket_columns
  replies:
    description: Every message added to a ticket.
    key: [reply_id]
    columns:
      reply_id: Identifies the message.
      ticket_id: The ticket it was added to.
      sent_at: When it was sent, in UTC, as YYYY-MM-DD HH:MM:SS.
      author: "`agent`, `customer` or `bot`."
      public: "`yes` if the customer can see it, `no` for an internal note."
      minutes_logged: Minutes on the editor's timer when it was sent.
      macro: The canned answer used. Null when there was none.
  targets:
    description: The response target of each priority.
    key: [priority]
    columns:
      priority: The name of the priority.
      target_hours: Hours allowed for the first response.
stages:
  - id: read_stored
    inputs: [stored_tickets]
    code: stages/read_stored.py
    contract: {columns: [ticket_id, revision, received_at], unique: [ticket_id]}
  - id: read_feed
    inputs: [ticket_feed]
    code: stages/read_feed.py
    contract: {not_null: [ticket_id, revision]}
  - id: new_arrivals
    inputs: [read_feed, read_stored]
    code: stages/new_arrivals.sql
    contract: {columns: [ticket_id, revision, received_at]}
  - id: tickets
    inputs: [read_stored, new_arrivals]
    code: stages/tickets.py
    contract: {not_null: [ticket_id, created_at]}
  - id: genuine_tickets
    inputs: [tickets, targets]
    code: stages/genuine_tickets.sql
    contract: {not_null: [target_hours]}
  - id: agent_work
    inputs: [replies]
    code: stages/agent_work.py
    contract: {unique: [ticket_id], range: {handling_minutes: [0, null]}}
  - id: response_times
    inputs: [genuine_tickets, agent_work]
    code: stages/response_times.py
    contract: {not_null: [on_time, handling_minutes], unique: [ticket_id], range: {response_hours: [0, null]}}
  - id: service_levels
    inputs: [response_times]
    code: stages/service_levels.sql
    contract: {unique: [queue, priority], range: {on_time_share: [0, 1]}}
  - id: ticket_moves
    inputs: [genuine_tickets]
    code: stages/ticket_moves.py
    contract: {not_null: [day]}
  - id: daily_backlog
    inputs: [ticket_moves]
    code: stages/daily_backlog.sql
    contract: {unique: [queue, day], range: {backlog: [0, null]}}
outputs:
  response_times:
    description: One row per ticket.
    columns:
      ticket_id: Identifies the ticket.
      queue: Its queue.
      priority: The name of its priority.
      response_hours: Its response time in hours, not rounded. Null if it has none.
      on_time: Whether the response met the target.
      handling_minutes: Its handling time in minutes.
  service_levels:
    description: One row per queue and priority that has a ticket.
    columns:
      queue: The queue.
      priority: The name of the priority.
      tickets: How many tickets there are.
      answered: How many of them have a response time.
      mean_response_hours: The mean of those response times.
      on_time_share: The fraction of all the tickets that were on time, from 0 to 1.
  daily_backlog:
    description: One row per queue and day on which a ticket was opened or solved.
    columns:
      queue: The queue.
      day: The day, as YYYY-MM-DD.
      opened: How many tickets were opened that day.
      solved: How many were solved that day and have stayed solved.
      backlog: How many were open at the end of the day.
rules:
  complete_tickets: A ticket needs only an id and an opening time. Open and untagged tickets are loaded like any other.
  incremental_load: >-
    A load takes every revision that reached the warehouse later than __LOOKBACK__ hours before the newest arrival
    already stored, however long ago the helpdesk saved it. The overlap catches revisions that were still being written
    during the last load. Earlier arrivals are not read again, so erased tickets stay erased.
  one_row_per_ticket: >-
    A ticket counts once and takes every field from its highest revision, including nulls. That revision may be the
    stored one, since revisions can arrive out of order.
  priorities: "Priorities are reported by name: P1 is urgent, P2 high, P3 normal and P4 low."
  spam: Tickets tagged as spam are excluded from every report. All other tickets count.
  first_response: >-
    The response time is the elapsed time from the opening of a ticket to the earliest message that an agent sent and
    the customer could see.
  handling_time: The handling time of a ticket is the total that agents logged on it, notes included, and zero if they logged none.
  unanswered: A ticket without a response time is still reported, and is not on time.
  service_level: A ticket is on time when its response came __TARGET_WORDS__ the end of the hours allowed for its priority.
  scorecard: >-
    The share on time is taken over all the tickets of a queue and priority, and the mean response time over those that
    have one.
  desk_day: Days use the time zone __ZONE__.
  backlog: >-
    The backlog of a queue is all the tickets it has opened up to and including a day, less all it has solved by then. A
    reopened ticket counts as never solved.
