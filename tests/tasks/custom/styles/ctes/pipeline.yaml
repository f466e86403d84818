name: lending
description: Overdue loans and fines of a public library.
sources:
  loans: data/loans.csv
  payments: data/payments.csv
  branches: data/branches.csv
stages:
  - {id: current_loans, inputs: [loans], code: stages/current_loans.sql}
  - {id: fines, inputs: [current_loans, payments], code: stages/fines.sql}
  - {id: by_branch, inputs: [fines, branches], code: stages/by_branch.sql}
  - {id: by_reader, inputs: [fines], code: stages/by_reader.sql}
outputs: [by_branch, by_reader]
