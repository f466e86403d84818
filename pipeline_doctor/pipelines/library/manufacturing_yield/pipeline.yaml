version: 1
name: manufacturing_yield
held_out: true
description: >-
  Brings together production runs, quality inspections and line stops for the plant's weekly review: how each batch
  turned out, how well each line ran, and where time and material were lost.
parameters:
  day_start: [5, 6, 7]
  short_stop: [3, 5, 6]
  grade_a: [2, 3, 4]
  grade_b: [6, 7, 8]
  warm_up: [2, 3, 4]
  round:
    - {order: DESC, text: highest}
    - {order: ASC, text: lowest}
sources:
  batches:
    description: Finished production runs, one row per batch. Times are on the plant's clock.
    key: [batch_id]
    columns:
      batch_id: Identifies the batch.
      line: The production line.
      product: What was made.
      run_type: "`regular`, `rework` or `trial`."
      started_at: When the run began, as YYYY-MM-DD HH:MM:SS.
      ended_at: When it ended, in the same form. Some runs last more than a day.
      units_started: Units put into the run.
      material_kg: Raw material issued, in kilograms.
  inspections:
    description: One row per batch, station and round of inspection. Some batches are still waiting for their first.
    key: [inspection_id]
    columns:
      inspection_id: Identifies the inspection.
      batch_id: The batch.
      station: "`visual` or `gauge`. No unit is rejected by both."
      round: A whole number, exported as text, that rises each time a station inspects the batch again.
      inspected_at: When it was done, as YYYY-MM-DD HH:MM:SS.
      rejected: Units rejected, or 9999 when the inspection was aborted.
  machine_stops:
    description: Stops recorded by the line controllers, one row each.
    key: [stop_id]
    columns:
      stop_id: Identifies the stop.
      batch_id: The batch that was running.
      stopped_at: When the line stopped, as YYYY-MM-DD HH:MM:SS.
      reason: "`breakdown`, `changeover`, `jam` or `no material`; null when none was given."
      lost_kg: Material thrown away, in kilograms; null when it was not weighed.
      status: "`confirmed` or `withdrawn`."
      seconds: How long the stop lasted, in seconds.
  logbook:
    description: Stops that the controllers missed, typed in by operators. Lost material is never weighed for these.
    key: [entry_id]
    columns:
      entry_id: Identifies the entry.
      batch_id: The batch that was running.
      cause: One of the controllers' reasons, with stray capitals and spaces; null when none was given.
      duration_min: How long the stop lasted, in minutes.
      status: "`confirmed` or `withdrawn`."
stages:
  - id: runs
    inputs: [batches]
    code: stages/runs.py
    contract: {columns: [batch_id, line, product, week, run_minutes, units_started], not_null: [batch_id, line]}
  - id: checks
    inputs: [inspections]
    code: stages/checks.py
    contract: {not_null: [batch_id, rejected], range: {rejected: [0, null]}}
  - id: rejects
    inputs: [checks]
    code: stages/rejects.sql
    contract: {unique: [batch_id], range: {stations: [1, 2]}}
  - id: sensed_stops
    inputs: [machine_stops]
    code: stages/sensed_stops.py
    contract: {columns: [batch_id, reason, minutes, lost_kg, status], not_null: [batch_id]}
  - id: logged_stops
    inputs: [logbook]
    code: stages/logged_stops.py
    contract: {columns: [batch_id, cause, duration_min, status], not_null: [batch_id]}
  - id: stops
    inputs: [sensed_stops, logged_stops]
    code: stages/stops.py
    contract: {not_null: [minutes], range: {minutes: [3, null]}}
  - id: batch_yield
    inputs: [runs, rejects]
    code: stages/batch_yield.py
    contract: {columns: [batch_id, good_units, yield_rate, grade], range: {yield_rate: [null, 1]}}
  - id: line_availability
    inputs: [runs, stops]
    code: stages/line_availability.sql
    contract: {unique: [line, week], not_null: [down_minutes], range: {availability: [0, 1]}}
  - id: line_weeks
    inputs: [line_availability, batch_yield]
    code: stages/line_weeks.py
    contract: {unique: [line, week], range: {effectiveness: [null, 1]}}
  - id: losses
    inputs: [stops, runs]
    code: stages/losses.py
    contract: {not_null: [line, product, minutes], range: {stops: [1, null]}}
outputs:
  batch_yield:
    description: One row per reported batch.
    columns:
      batch_id: Identifies the batch.
      line: The production line.
      product: What was made.
      week: The production week, such as 2025-W02.
      units_started: Units put into the run.
      good_units: Units that passed; null without a completed inspection.
      yield_rate: Good units as a share of those started, unrounded; null likewise.
      grade: "`A`, `B` or `C`; null likewise."
  line_weeks:
    description: One row per line and production week with a reported batch.
    columns:
      line: The production line.
      week: The production week.
      batches: How many batches it ran.
      down_minutes: Minutes of downtime charged to the line; zero when there were none.
      availability: The share of its run time that the line was not down, unrounded.
      yield_rate: The line's yield, unrounded; null when none of its batches was inspected.
      effectiveness: Availability and yield combined, unrounded.
  losses:
    description: One row per line, product and reason for stopping, over the whole period.
    columns:
      line: The production line.
      product: What was being made.
      reason: Why it stopped, in lower case; null for stops with no reason.
      stops: How many stops there were.
      minutes: Their total length.
      longest: The longest of them, in minutes.
      lost_kg: Kilograms of material lost; null when unknown.
rules:
  trials: Regular and rework batches are reported. Trials are not, and neither are their stops.
  run_time: A batch's run time is the whole span from its start to its end, in minutes.
  production_week: >-
    The production day begins at __DAY_START__:00. A batch belongs to the ISO week of the production day on which it
    started, labelled with that week's ISO year and a two-digit number.
  aborted: An aborted inspection is ignored.
  standing_round: >-
    For each batch and station, the completed inspection with the __ROUND_TEXT__ round number is used. A batch's rejects
    are the total over its stations.
  uninspected: A batch with no completed inspection is still listed, with no good units, yield or grade.
  yield: Good units are the units started less the rejects, and yield is their share of the units started.
  grades: >-
    A batch with under __GRADE_A__% rejects, none included, is graded A; from there to under __GRADE_B__% it is B; from
    __GRADE_B__% it is C.
  stop_records: >-
    Stops from the controllers and from the logbook are treated equally, in minutes. Withdrawn stops never count.
  reasons: Letter case and surrounding whitespace in a reason are ignored.
  short_stops: Stops shorter than __SHORT_STOP__ minutes are not counted anywhere.
  availability: >-
    A line's availability in a week is the total run time of its batches, less the total length of its stops, as a share
    of that run time. Batches that never stopped count in full.
  line_yield: >-
    A line's yield in a week is all the good units of its inspected batches over all the units those batches started, so
    large batches weigh more.
  effectiveness: Effectiveness is availability times yield.
  losses: The loss table covers every counted stop of a reported batch. Stops with no reason form a group of their own.
  lost_material: Lost material is the total of what was weighed. Where nothing in a group was weighed it is null, not zero.
