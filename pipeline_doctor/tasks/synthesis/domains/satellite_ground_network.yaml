split: validation
organization: a network of satellite ground stations
currency: USD
account:
  {name: satellite_operator, table: satellite_operators, prefix: OP-, since: onboarded_on, categories: {
    mission: [earth_observation, communications, science, weather], commitment: [on_demand, reserved, dedicated]}}
item:
  {name: link_profile, table: link_profiles, prefix: LP, since: qualified_on, categories: {
    band: [s_band, x_band, ka_band, uhf], orbit: [sun_synchronous, inclined, geostationary]}}
site:
  {name: ground_station, table: ground_stations, prefix: GS, since: commissioned_on, categories: {
    latitude_zone: [polar, mid_latitude, equatorial], shelter: [radome, open_air, container]}}
device: {name: modem, table: modems, prefix: MDM-, software: the modem firmware, models: [sdr_200, sdr_400, wideband_x]}
events:
  - name: contact
    table: contacts
    timestamp: acquired_at
    description: When the signal was acquired
    completion: {name: lost_at, description: When the signal was lost, duration: pass, typical_minutes: 11}
    valid_statuses: [nominal, degraded]
    pending_status: under_analysis
    invalid_statuses: [no_signal, pre_empted]
    categories: {tracking: [program, autotrack, step], scheduled_as: [routine, priority, launch_support]}
    flags: {is_low_elevation: stays low on the horizon}
    amount: {name: pass_fee, description: What the operator pays for the pass, typical: 95, kind: charge}
    measurement: {name: downlinked, unit: gb, typical: 38, small_unit: mb, factor: 1000}
    control_table: antenna_control_log
    control_system: the antenna controller
  - name: command_upload
    table: command_uploads
    prefix: CU-
    timestamp: radiated_at
    description: When the first command was radiated
    valid_statuses: [acknowledged, retransmitted]
    pending_status: unacknowledged
    invalid_statuses: [inhibited, loopback_test]
    categories:
      load_type: [schedule, software_patch, ephemeris]
      commanding: [store_and_forward, real_time, time_tagged]
    flags: {is_encrypted: is encrypted}
    amount: {name: uplink_fee, description: What the operator pays for the uplink, typical: 40, kind: charge}
    quantity: {name: command_count, unit: commands, typical: 45}
    measurement: {name: transmit_time, unit: minutes, typical: 5, small_unit: seconds, factor: 60}
    control_table: amplifier_log
    control_system: the power amplifier
  - name: ranging_session
    table: ranging_sessions
    timestamp: locked_at
    description: When the transponder locked
    completion: {name: ended_at, description: When the session ended, duration: ranging, typical_minutes: 14}
    valid_statuses: [solved, partly_solved]
    pending_status: residuals_high
    invalid_statuses: [no_lock, calibration]
    categories: {observable: [range, doppler, angles], purpose: [routine, post_maneuver, conjunction]}
    flags: {is_two_station: uses two stations}
    quantity: {name: point_count, unit: tracking points, typical: 50}
    measurement: {name: arc, unit: minutes, typical: 8, small_unit: seconds, factor: 60}
    control_table: flight_dynamics_files
    control_system: the flight dynamics service
  - name: missed_pass
    table: missed_passes
    prefix: MP
    timestamp: detected_at
    description: When the miss was detected
    completion:
      {name: closed_at, description: When the anomaly report was closed, duration: investigation, typical_minutes: 2800}
    valid_statuses: [credited, rebooked]
    pending_status: investigating
    invalid_statuses: [spacecraft_fault, excused]
    categories:
      anomaly: [antenna_fault, wind_stow, interference, backhaul]
      found_by: [monitoring, customer, shift_engineer]
    flags: {is_critical: falls in a critical mission phase}
    amount: {name: service_credit, description: What the operator is credited, typical: 130, kind: payout}
    measurement: {name: lost_contact, unit: minutes, typical: 9, small_unit: seconds, factor: 60}
    control_table: spectrum_monitor_log
    control_system: the spectrum monitor
