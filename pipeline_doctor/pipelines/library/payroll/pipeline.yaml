version: 1
name: payroll
held_out: true
description: >-
  Works out weekly gross pay for hourly depot staff from the time clock, for the four weeks around New Year 2025. It
  also gives site managers their labour cost, and the safety team the shifts that followed too little rest.
parameters:
  zone: [America/New_York, America/Chicago, America/Denver, Australia/Brisbane]
  week:
    - {hours: 35, minutes: 2100}
    - {hours: 38, minutes: 2280}
    - {hours: 40, minutes: 2400}
  overtime_premium: [0.25, 0.5, 0.75]
  default_break: [20, 30, 40]
  night_from: [20, 21, 22]
  night_rate: [1.8, 2.5]
  mile_rate: [0.45, 0.67]
  rest_hours: [8, 10, 11]
  call_out_minutes: [120, 180]
  minimum_allowance: [15, 20, 25]
sources:
  time_clock:
    description: Every saved version of every shift, in no order. An employee's shifts never overlap.
    key: [record_id]
    columns:
      record_id: Identifies the record. Says nothing about its order.
      shift_id: The shift. An employee's later shifts have higher ids.
      revision: Numbers the versions of one shift, from 1. Each version is complete in itself.
      action: "`save` or `delete`."
      employee_id: Who worked it.
      site: "`north_depot`, `harbour` or `airport`."
      duty: "`rostered`, `call_out`, `training` or `standby`. A standby shift can last more than a day."
      clock_in: The start, as YYYY-MM-DD HH:MM:SS in UTC.
      clock_out: The end, in the same form. Null if the employee did not clock out.
      break_minutes: The unpaid break, in minutes. Null if none was recorded, which is not the same as 0.
  employees:
    description: One row per person who can use the time clock.
    key: [employee_id]
    columns:
      employee_id: Identifies the person.
      team: "`loading`, `drivers` or `repairs`, as typed by the office. Null for those in no team."
      contract: "`full_time`, `part_time`, `apprentice` or `agency`."
      hourly_rate: Dollars per hour.
  mileage_claims:
    description: One row per journey claimed through the expenses form.
    key: [claim_id]
    columns:
      claim_id: Identifies the claim.
      employee_id: Who travelled.
      travelled_on: The local day of the journey, as YYYY-MM-DD.
      status: "`approved`, `submitted` or `rejected`."
      miles: Whole miles, as text.
      tolls: Dollars paid in tolls. Null if there were none.
  holidays:
    description: The holidays that each site observes.
    key: [site, holiday_on]
    columns:
      site: The site.
      holiday_on: The local day, as YYYY-MM-DD.
stages:
  - id: shifts
    inputs: [time_clock]
    code: stages/shifts.py
    contract: {not_null: [clock_out, minutes], unique: [shift_id], range: {minutes: [0, 2000]}}
  - id: dated_shifts
    inputs: [shifts]
    code: stages/dated_shifts.py
    contract: {columns: [work_date, pay_week, is_night], not_null: [work_date, pay_week]}
  - id: staff
    inputs: [employees]
    code: stages/staff.py
    contract: {unique: [employee_id], range: {rate_cents: [800, 10000]}}
  - id: overtime
    inputs: [dated_shifts]
    code: stages/overtime.sql
    contract: {unique: [shift_id], range: {overtime_minutes: [0, 2000]}}
  - id: shift_pay
    inputs: [overtime, staff, holidays]
    code: stages/shift_pay.sql
    contract: {not_null: [base_pay, premium_pay], unique: [shift_id]}
  - id: allowances
    inputs: [mileage_claims]
    code: stages/allowances.py
    contract: {unique: [employee_id, pay_week], range: {allowance: [0, null]}}
  - id: payslips
    inputs: [shift_pay, allowances]
    code: stages/payslips.py
    contract: {not_null: [gross_pay], unique: [employee_id, pay_week], range: {gross_pay: [0, null]}}
  - id: labour_cost
    inputs: [shift_pay]
    code: stages/labour_cost.py
    contract: {not_null: [site, cost], range: {cost: [0, null]}}
  - id: short_rests
    inputs: [dated_shifts]
    code: stages/short_rests.sql
    contract: {unique: [shift_id], range: {rest_hours: [0, 24]}}
outputs:
  payslips:
    description: One row per employee and pay week with a paid shift. Amounts are in dollars, and the bank file rounds them later.
    columns:
      employee_id: The employee.
      pay_week: The pay week, as the number YYYYWW.
      minutes: Total paid minutes, overtime included.
      overtime_minutes: How many of those are overtime.
      base_pay: Total base pay.
      overtime_pay: The total extra for overtime.
      premium_pay: Total holiday and night premiums.
      allowance: The week's travel allowance; 0 if there is none.
      gross_pay: The four amounts together.
  labour_cost:
    description: One row per site, team and pay week.
    columns:
      site: Where the shifts were worked.
      team: The team, in lower case. Null for those in no team.
      pay_week: The pay week, as the number YYYYWW.
      people: How many different employees worked.
      longest_shift: The paid minutes of the longest shift.
      overtime_minutes: Total overtime minutes.
      cost: Total base pay, overtime pay and premiums, in dollars, not rounded.
  short_rests:
    description: One row per shift that followed too little rest, agency staff included.
    columns:
      shift_id: The shift after the rest.
      employee_id: Who worked it.
      work_date: Its work day, as YYYY-MM-DD.
      rest_hours: The length of the rest in hours, with fractions.
rules:
  corrections: The highest revision of a shift replaces the others entirely. If that revision is a delete, the shift did not happen.
  paid_time: >-
    Paid time is all the minutes from clock-in to clock-out less the break. Where no break was recorded,
    __DEFAULT_BREAK__ minutes are taken off. A shift with no clock-out is ignored everywhere.
  work_day: A whole shift belongs to the day on which it started in __ZONE__ time.
  pay_week: >-
    Pay weeks are ISO weeks, Monday to Sunday, numbered within the ISO year, so 30 December 2024 falls in 202501. A
    shift goes by its work day and a claim by the day of the journey.
  nights: A night shift is one that starts at or after __NIGHT_FROM__:00, or before 05:00, local time.
  on_payroll: Full-time staff, part-time staff and apprentices are on the payroll. Agency staff get no payslip and are no part of labour cost.
  teams: Letter case and surrounding whitespace in a team name are ignored.
  base_pay: Every paid minute, overtime included, earns a sixtieth of the hourly rate, which is exact to the cent.
  overtime: >-
    An employee's paid minutes beyond __WEEK_HOURS__ hours (__WEEK_MINUTES__ minutes) in a pay week, over all sites, are
    overtime. Shifts are counted one at a time in the order worked, even if two fall on one day, and each carries only
    those of its own minutes that lie past the limit.
  overtime_pay: Overtime earns an extra __OVERTIME_PREMIUM__ times the base rate.
  premiums: >-
    A shift whose work day is a holiday at the site where it was worked earns its base pay again as a premium. Any other
    night shift earns __NIGHT_RATE__ dollars per paid hour, and the rest earn 0.
  mileage: >-
    An employee's travel allowance for a week is __MILE_RATE__ dollars for each mile of their approved claims added
    together, plus all the tolls on those claims.
  payslips: >-
    A payslip adds up the employee's shifts in the week and that week's allowance, if any. An allowance in a week with
    no paid shift is settled outside the payroll.
  labour_cost: Labour cost covers every paid shift, including those of employees with no team, and excludes allowances.
  rest: >-
    Rest runs from the end of an employee's previous shift, at any site, to the start of their next. Less than
    __REST_HOURS__ hours is too little.
