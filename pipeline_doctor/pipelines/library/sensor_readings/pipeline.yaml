version: 1
name: sensor_readings
description: >-
  Turns raw probe readings from the cold stores into the daily temperature record that auditors ask for, and into the
  list of alarms that the quality team must close out.
parameters:
  zone: [Europe/Berlin, Europe/Helsinki, America/Toronto]
  resent:
    - {keep: last, text: latest}
    - {keep: first, text: earliest}
  warm:
    - {op: ">", text: above}
    - {op: ">=", text: at or above}
  chilled_limit: [5, 6]
  pharma_limit: [7, 8]
  bridge: [1, 2]
  gap_hours: [4, 8]
  alarm_readings: [2, 3]
  critical: [8.5, 9.5]
  door_cap: [12, 15]
  door_allowance: [0.5, 1.5]
sources:
  readings:
    description: Uploads from the gateways. A probe reports every four hours, unless it is out of reach.
    key: [upload_id]
    columns:
      upload_id: Rises with each upload received.
      sensor_id: The probe.
      gateway: How it reports, `lora`, `wifi` or `wired`.
      recorded_at: When the reading was taken, in UTC, as YYYY-MM-DD HH:MM:SS.
      temperature: Degrees Celsius before correction, or -999 when the probe failed to measure.
      door_minutes: Minutes the nearest door was open in the last four hours; null for probes with no door contact.
  calibrations:
    description: One row per calibration attempt. New probes have none yet.
    key: [certificate_id]
    columns:
      certificate_id: Identifies the attempt.
      sensor_id: The probe.
      calibrated_at: When it was done, in UTC, as YYYY-MM-DD HH:MM:SS.
      lab: "`in_house` or `accredited`."
      outcome: "`passed` or `failed`."
      correction: Degrees Celsius to add to the probe's readings. It can be negative.
  sensors:
    description: The register of all probes.
    key: [sensor_id]
    columns:
      sensor_id: The probe.
      room: The cold room it hangs in.
      storage: What the room holds, `chilled` or `pharma`.
      mounting: "`rack`, `ceiling` or `door`."
  service_visits:
    description: Times when an engineer had a probe out of its room. A probe's visits never overlap.
    key: [visit_id]
    columns:
      visit_id: Identifies the visit.
      sensor_id: The probe.
      started_at: When it was taken out, in UTC, as YYYY-MM-DDTHH:MM:SS.
      ended_at: When it was put back, in the same form; null while it is still out.
stages:
  - id: clean_readings
    inputs: [readings]
    code: stages/clean_readings.py
    contract: {columns: [sensor_id, recorded_at, temperature, door_minutes], unique: [sensor_id, recorded_at]}
  - id: certificates
    inputs: [calibrations]
    code: stages/certificates.py
    contract: {columns: [sensor_id, calibrated_at, correction], not_null: [sensor_id]}
  - id: sensor_limits
    inputs: [sensors]
    code: stages/sensor_limits.py
    contract: {unique: [sensor_id], not_null: [room], range: {upper_limit: [2, 10]}}
  - id: calibrated
    inputs: [clean_readings, certificates]
    code: stages/calibrated.py
    contract: {columns: [sensor_id, recorded_at, celsius], unique: [sensor_id, recorded_at]}
  - id: bridged
    inputs: [calibrated]
    code: stages/bridged.py
    contract: {not_null: [day, measured, after_gap]}
  - id: in_service
    inputs: [bridged, sensor_limits, service_visits]
    code: stages/in_service.sql
    contract: {unique: [sensor_id, recorded_at], not_null: [room]}
  - id: sensor_days
    inputs: [in_service]
    code: stages/sensor_days.py
    contract: {unique: [sensor_id, day], range: {readings: [0, 7], gaps: [0, 4], mean_celsius: [-40, null]}}
  - id: room_days
    inputs: [sensor_days]
    code: stages/room_days.py
    contract: {unique: [room, day], not_null: [mean_celsius], range: {sensors: [1, null]}}
  - id: excursions
    inputs: [in_service]
    code: stages/excursions.sql
    contract: {unique: [sensor_id, started_at], not_null: [peak_celsius], range: {peak_celsius: [5, null]}}
  - id: alarms
    inputs: [excursions]
    code: stages/alarms.py
    contract: {not_null: [severity], range: {readings: [2, null]}}
outputs:
  sensor_days:
    description: One row per probe and day on which it reported while in service.
    columns:
      room: The cold room.
      sensor_id: The probe.
      day: The local day, as YYYY-MM-DD.
      readings: How many of its readings have a temperature, measured or bridged.
      mean_celsius: Their mean, unrounded; null when there are none.
      max_celsius: The highest of them; null when there are none.
      gaps: How many of the day's readings ended a gap.
      door_minutes: Minutes of open door; null when unknown.
  room_days:
    description: One row per room and day with at least one temperature.
    columns:
      room: The cold room.
      day: The local day, as YYYY-MM-DD.
      sensors: How many probes gave a temperature.
      readings: How many temperatures they gave in all.
      max_celsius: The highest of those temperatures.
      mean_celsius: Their mean, unrounded.
  alarms:
    description: One row per excursion that raises an alarm.
    columns:
      sensor_id: The probe.
      room: The cold room.
      started_at: The time of its first warm reading, in UTC.
      ended_at: The time of its last warm reading, in UTC.
      readings: How many warm readings it holds.
      peak_celsius: The highest of them.
      severity: "The severity of the alarm."
rules:
  resent: When a probe's reading for one moment is uploaded more than once, the __RESENT_TEXT__ upload is used.
  probe_failure: A failed measurement is still a report from the probe, but it has no temperature of its own.
  calibration: >-
    A reading is corrected by the same probe's most recent passed calibration at or before that moment, and kept to two
    decimals. With no such calibration it is not corrected.
  bridging: >-
    A failed measurement is bridged with the same probe's last corrected temperature, for at most __BRIDGE__ failed
    report(s) in a row. With nothing earlier from that probe it stays null.
  gaps: A reading ends a gap when more than __GAP_HOURS__ hours have passed since the same probe last reported.
  local_day: The record is kept by calendar day in __ZONE__, with daylight saving time.
  service: >-
    A probe is out of service from the moment it is taken out until, but not including, the moment it is put back.
    Readings from that time appear in no figure or alarm, though bridging and gaps look back over all reports.
  limits: >-
    The upper limit is __CHILLED_LIMIT__ degrees for chilled rooms and __PHARMA_LIMIT__ for pharma rooms.
  daily_figures: A probe's daily count, mean and maximum cover its readings that have a temperature. Its gaps are totalled.
  door_time: >-
    Door time is the day's total. For a probe with no door contact it is null, not zero.
  room_mean: >-
    Every temperature in a room weighs the same in the room's figures, so a probe that reported more often counts for
    more. A probe with no temperature that day does not count.
  excursion: >-
    A reading is warm when it is __WARM_TEXT__ the probe's limit. An excursion is a run of one probe's warm readings in
    time order. Only a known temperature that is not warm ends it.
  alarm: >-
    An excursion of __ALARM_READINGS__ or more readings raises an alarm. It is critical if it peaks at __CRITICAL__
    degrees or more, and otherwise a warning.
