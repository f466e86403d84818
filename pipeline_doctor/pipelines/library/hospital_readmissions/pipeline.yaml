version: 1
name: hospital_readmissions
held_out: true
description: >-
  Joins ward encounters into hospital stays, finds the stays that were followed by an unplanned return, and reports
  readmission rates to the quality board and the money at risk to finance.
parameters:
  window: [14, 28, 30]
  transfer_hours: [4, 6, 12]
  transfer:
    - {method: le, words: no more than}
    - {method: lt, words: less than}
  zone: [America/Chicago, America/Los_Angeles, Pacific/Auckland]
  default_severity: [1, 2]
  complex_score: [3, 4, 5]
  clawback:
    - {share: 0.15, percent: 15}
    - {share: 0.25, percent: 25}
  charge_trim: [18000, 24000]
  renal_weight: [1, 2]
sources:
  encounters:
    description: >-
      One row per spell on a ward, in no order. A patient's encounters never overlap. Extracts do, so some encounters
      come twice.
    key: [encounter_id, extracted_on]
    columns:
      encounter_id: Identifies the encounter.
      mrn: The patient's medical record number, the same at every site. Null if the patient was never identified.
      site: The hospital.
      admitted_at: When the encounter began, in UTC, as YYYY-MM-DD HH:MM:SS.
      discharged_at: When it ended, in the same form.
      planned: "`Y` for an elective admission, `N` for an unplanned one."
      disposition: "How it ended: `home`, `care_home`, `self_discharge` or `died`. Null when the ward recorded nothing."
      age: The patient's age in whole years.
      charges: The amount billed for the encounter, in US dollars.
      extracted_on: The day of the extract that held this row, as YYYY-MM-DD.
  diagnoses:
    description: Every revision of every diagnosis line, in no order. Some encounters have not been coded.
    key: [encounter_id, position, revision]
    columns:
      encounter_id: The encounter.
      revision: 1 as first coded, and higher after an audit. Each revision restates the whole line.
      position: 1 for the principal diagnosis, higher for secondary ones.
      icd10: The ICD-10 code as typed, in either case and sometimes after a space.
      status: "`final` or `withdrawn`."
      severity: From 1 to 3. Null when it is not graded.
  coverage:
    description: The periods for which each insured patient had a payer. They do not overlap.
    key: [mrn, valid_from]
    columns:
      mrn: The patient's medical record number.
      valid_from: The first UTC day of cover, as YYYY-MM-DD.
      valid_to: The first UTC day without this cover, as YYYY-MM-DD. Null while the cover lasts.
      payer_code: "`PUB`, `COM` or `MIL`."
  condition_groups:
    description: The conditions that the quality board tracks.
    key: [ICD Category]
    columns:
      ICD Category: The first three characters of an ICD-10 code.
      Condition Name: The name under which it is reported.
stages:
  - id: clean_encounters
    inputs: [encounters]
    code: stages/clean_encounters.py
    contract: {columns: [encounter_id, patient_key, admitted_at, discharged_at], not_null: [patient_key], unique: [encounter_id]}
  - id: linked_encounters
    inputs: [clean_encounters]
    code: stages/linked_encounters.py
    contract: {not_null: [stay_id]}
  - id: stays
    inputs: [linked_encounters]
    code: stages/stays.sql
    contract: {unique: [stay_id], range: {charges: [0, null]}}
  - id: coded_diagnoses
    inputs: [diagnoses]
    code: stages/coded_diagnoses.py
    contract: {not_null: [severity], unique: [encounter_id, position]}
  - id: case_mix
    inputs: [linked_encounters, coded_diagnoses, condition_groups]
    code: stages/case_mix.sql
    contract: {not_null: [risk_score], unique: [stay_id]}
  - id: payer_periods
    inputs: [coverage]
    code: stages/payer_periods.py
    contract: {columns: [patient_key, valid_from, valid_to, payer], not_null: [patient_key]}
  - id: followed_stays
    inputs: [stays]
    code: stages/followed_stays.py
    contract: {not_null: [readmitted, age_band]}
  - id: index_stays
    inputs: [followed_stays, case_mix, payer_periods]
    code: stages/index_stays.sql
    contract: {not_null: [condition, payer], unique: [stay_id]}
  - id: condition_rates
    inputs: [index_stays]
    code: stages/condition_rates.sql
    contract: {unique: [site, condition], range: {readmission_rate: [0, 1]}}
  - id: payer_exposure
    inputs: [index_stays]
    code: stages/payer_exposure.py
    contract: {unique: [payer, month], range: {at_risk: [0, null]}}
outputs:
  index_stays:
    description: One row per stay that is measured.
    columns:
      stay_id: The id of the stay's first encounter.
      patient_key: The patient's key.
      site: The hospital that the stay belongs to.
      discharge_day: The day on which the stay ended, as YYYY-MM-DD.
      age_band: The patient's age band.
      charges: The charges of the stay, in US dollars.
      readmitted: 1 if a readmission followed, otherwise 0.
      diagnoses: The number of current diagnosis lines of the stay's encounters.
      risk_score: The stay's risk score.
      condition: The condition that the stay is reported under.
      payer: The name of the payer.
  condition_rates:
    description: One row per hospital and condition that has a measured stay.
    columns:
      site: The hospital.
      condition: The condition.
      stays: How many stays are measured.
      patients: How many different patients had them.
      readmissions: How many of the stays were followed by a readmission.
      readmission_rate: That number as a fraction of the stays, not rounded.
      mean_risk_score: The mean risk score of the stays.
  payer_exposure:
    description: One row per payer and month in which a measured stay ended that was followed by a readmission.
    columns:
      payer: The name of the payer.
      month: The month of discharge, as YYYY-MM.
      readmissions: How many such stays there were.
      charges: Their total charges, in US dollars.
      at_risk: What the payer may claw back, in US dollars.
rules:
  repeats: An encounter counts once, however many extracts held it.
  unidentified: Encounters of unidentified patients are excluded. No other missing field is a reason to exclude one.
  patient_key: A patient's key is the letter P and then the digits of their record number, such as P304233.
  transfers: >-
    An encounter that begins __TRANSFER_WORDS__ __TRANSFER_HOURS__ hours after the same patient's previous one ended is
    a transfer, and continues the same stay.
  stay_details: >-
    A stay takes its hospital, its start and whether it was planned from its first encounter, and its end and its
    outcome from its last. Its charges are the total for all its encounters.
  coding: >-
    Each diagnosis line of an encounter takes every field from its highest revision, including nulls. If that revision
    is withdrawn, there is no such line.
  code_spelling: Letter case and surrounding whitespace are ignored in a diagnosis code. Its first three characters are its category.
  conditions: >-
    A stay is reported under the tracked condition of its first encounter's principal diagnosis. If there is none, it is
    reported under `Other`.
  risk_score: >-
    The risk score of a stay is the total severity of all the diagnosis lines of its encounters, tracked or not. A line
    that is not graded has severity __DEFAULT_SEVERITY__. A stay that has not been coded has no diagnoses and scores
    zero.
  payer_names: "Payers are reported by name: PUB is Public, COM is Commercial and MIL is Military."
  payer: The payer of a stay is the one whose cover was in effect when it began. Without cover it is `Self-pay`.
  readmission: >-
    A stay is followed by a readmission when the patient's next stay, at any site, is unplanned and begins no more than
    __WINDOW__ days of 24 hours after it ended.
  discharge_month: Days and months of discharge use the time zone __ZONE__.
  age_bands: The age bands are `under 50`, `50-64`, `65-79` and `80+`.
  eligibility: >-
    Only stays of patients aged 18 or over are measured, and never one that ended in death. A stay with no recorded
    outcome did not end in death. Of the rest, all unplanned stays are measured, and planned ones with a risk score of
    __COMPLEX_SCORE__ or more.
  rates: A readmission rate is the fraction of measured stays that were followed by a readmission. Every stay weighs the same.
  exposure: Payers may claw back __CLAWBACK_PERCENT__% of the charges of every measured stay that was followed by a readmission.
