version: 1
name: experiment_metrics
held_out: true
description: >-
  Works out who took part in each A/B test of the shopping app, who saw the change and what they went on to buy. Product
  teams ship or drop features on the scorecard, and check the other two tables before they trust it.
parameters:
  repeat:
    - {keep: first, words: earliest}
    - {keep: last, words: latest}
  zone: [America/Los_Angeles, America/New_York, Australia/Sydney]
  window: [3, 5, 7]
  edge:
    - {sign: "<", words: is too late}
    - {sign: "<=", words: still counts}
  render:
    - {method: le, limit: 2000, words: at most}
    - {method: lt, limit: 3000, words: less than}
    - {method: le, limit: 5000, words: at most}
  revenue_cap: [150, 200, 250]
  store_net: [0.7, 0.8]
  bad_release:
    - {platform: android, day: "2025-06-09"}
    - {platform: ios, day: "2025-06-11"}
sources:
  exposures:
    description: The clients' log, one row each time the screen under test was rendered.
    key: [exposure_id]
    columns:
      exposure_id: Identifies the rendering.
      experiment: The test.
      user_id: The user.
      exposed_ms: When, in milliseconds since 1970-01-01 UTC. Clients report whole seconds.
      sdk: "`native`, `browser`, or `prefetch` for a screen rendered out of sight."
      render_ms: How long rendering took, in milliseconds.
  assignments:
    description: The bucketing service's log, in no particular order. A user is assigned again on a new device.
    key: [assignment_id]
    columns:
      assignment_id: Identifies the assignment.
      experiment: The test. A user can be in several at once.
      user_id: The user, a three-character issuer prefix and a number.
      variant: Control or treatment, in whichever capitals the client uses.
      assigned_at: UTC, as YYYY-MM-DD HH:MM:SS.
      platform: "`ios`, `android` or `web`."
      source: "`hash`, `sticky`, or `override` if someone chose the variant. Null from older clients, which only hash."
  purchases:
    description: Payments by users, in or out of any test, one row each.
    key: [purchase_id]
    columns:
      purchase_id: Identifies the payment.
      user_id: The user.
      purchased_at: UTC, as YYYY-MM-DD HH:MM:SS.
      store: "`app_store`, `play_store` or `web_shop`."
      kind: "`order`, `gift_card` or `renewal`."
      amount: US dollars paid.
      refunded: US dollars of that paid back since. Null if none.
  exclusions:
    description: Cases of people who must not be analysed.
    key: [case_id]
    columns:
      case_id: Identifies the case.
      user_id: The user. Null while the case has not been matched to one.
      reason: "`employee`, `fraud` or `opted_out`."
  experiments:
    description: The register of tests.
    key: [experiment]
    columns:
      experiment: The test's name.
      starts_on: The first day of enrolment, as YYYY-MM-DD.
      ends_on: The last day of enrolment, as YYYY-MM-DD.
stages:
  - id: clean_assignments
    inputs: [assignments]
    code: stages/clean_assignments.py
    contract: {not_null: [variant, platform], unique: [experiment, user_id]}
  - id: enrolled
    inputs: [clean_assignments, experiments, exclusions]
    code: stages/enrolled.sql
    contract: {not_null: [day], unique: [experiment, user_id]}
  - id: clean_exposures
    inputs: [exposures]
    code: stages/clean_exposures.py
    contract: {not_null: [exposed_at], unique: [exposure_id]}
  - id: clean_purchases
    inputs: [purchases]
    code: stages/clean_purchases.py
    contract: {not_null: [value], range: {value: [0, null]}}
  - id: participants
    inputs: [enrolled, clean_exposures]
    code: stages/participants.sql
    contract: {unique: [experiment, user_id]}
  - id: user_outcomes
    inputs: [participants, clean_purchases]
    code: stages/user_outcomes.sql
    contract: {not_null: [revenue], unique: [experiment, user_id]}
  - id: variant_metrics
    inputs: [user_outcomes]
    code: stages/variant_metrics.py
    contract: {not_null: [revenue_per_user], range: {users: [1, null]}}
  - id: scorecard
    inputs: [variant_metrics]
    code: stages/scorecard.sql
    contract: {unique: [experiment, platform, variant], range: {conversion_rate: [0, 1]}}
  - id: enrolment_health
    inputs: [participants]
    code: stages/enrolment_health.sql
    contract: {unique: [experiment, day], range: {treatment_share: [0, 1]}}
  - id: weekly_reach
    inputs: [clean_exposures, enrolled]
    code: stages/weekly_reach.py
    contract: {unique: [experiment, variant, week]}
outputs:
  scorecard:
    description: One row per test, platform and variant with an exposed user. Nothing is rounded.
    columns:
      experiment: The test.
      platform: The platform of the users' standing assignment.
      variant: "`control` or `treatment`."
      users: How many exposed users.
      purchases: Their purchases in total.
      conversion_rate: The share who converted, from 0 to 1.
      revenue_per_user: Mean revenue in US dollars.
      revenue_sd: Its sample standard deviation. Null for a single user.
      revenue_lift: The difference from control, in US dollars per user.
  enrolment_health:
    description: One row per test and day on which someone was enrolled.
    columns:
      experiment: The test.
      day: The day of the retained assignment, as YYYY-MM-DD.
      enrolled: How many users were enrolled that day.
      exposed: How many of those have been exposed since.
      exposures: Their exposures in total.
      treatment_share: The share of the day's users in treatment, from 0 to 1.
      enrolled_to_date: The test's enrolment up to and including that day.
  weekly_reach:
    description: One row per test, variant and week with an exposure.
    columns:
      experiment: The test.
      variant: "`control` or `treatment`."
      week: The week's Monday, as YYYY-MM-DD.
      users: How many different users were exposed that week.
      exposures: How many exposures there were.
rules:
  variants: Variant names are case-insensitive. Reports use lower case.
  crossovers: A user who was ever assigned to both variants of a test is excluded from that test, and only that one.
  repeats: Where a user was assigned to one variant of a test several times, the __REPEAT_WORDS__ in time is used.
  test_calendar: >-
    Days are counted in the time zone __ZONE__. A user is enrolled if the retained assignment falls on or between the
    test's first and last day.
  overrides: A user whose retained assignment was an override is not enrolled. Any other source, including null, is allowed.
  exclusions: A user with an exclusion case, for any reason, is enrolled in no test.
  test_accounts: User ids that begin with exactly `qa_` are test accounts and never enrolled. Other issuers are real.
  exposure_time: An exposure happened at the moment that the client logged.
  seen: >-
    A rendering is an exposure only if it was native or in a browser, and took __RENDER_WORDS__ __RENDER_LIMIT__ ms.
  exposure: >-
    An exposure counts for the user and test that it names, if it came at or after the retained assignment. The earliest
    is the user's first exposure. A user with none is still enrolled, with zero exposures.
  purchase_value: >-
    Orders and gift cards are purchases. Renewals are automatic and do not count. A purchase is worth what was paid less
    any refund.
  outcome_window: >-
    A user's purchases count towards a test from the instant of first exposure, for __WINDOW__ x 24 hours. One made
    exactly at the end __EDGE_WORDS__.
  outcomes: >-
    The scorecard covers every user with at least one exposure, and no others. A user's revenue is the total of their
    purchases, and someone who bought nothing counts with zero purchases and zero revenue.
  conversion: A user with at least one purchase has converted. The conversion rate is converters over exposed users.
  metrics: Each exposed user has equal weight in the mean and spread of revenue for their test, platform and variant.
  lift: >-
    Lift is a row's revenue per user less that of control in the same test and platform. It is 0 for control itself, and
    null where control has no exposed user.
  balance: >-
    Enrolment figures cover all enrolled users, exposed or not. The treatment share is treated over enrolled, and each
    test has its own running total, in date order.
  reach: >-
    Reach covers enrolled users' exposures to that test, at or after the retained assignment. A user counts once a week,
    on however many days they were exposed. Weeks run from Monday to Sunday.
