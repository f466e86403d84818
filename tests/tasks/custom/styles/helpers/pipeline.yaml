name: gym_visits
description: How much each club is used, and by which members.
sources:
  visits: data/visits.csv
  members: data/members.csv
stages:
  - {id: tidy_members, inputs: [members], code: stages/tidy_members.py}
  - {id: tidy_visits, inputs: [visits], code: stages/tidy_visits.py}
  - {id: usage, inputs: [tidy_visits, tidy_members], code: stages/usage.py}
  - {id: clubs, inputs: [usage], code: stages/clubs.py}
outputs: [usage, clubs]
