about: The columns and the type of a join, and the flags of `records` for each of its sides.

# `$(--sides)` stands for --on, --type, --select and the flags of each side together. A pipeline with two
# inputs that is no join extends `two-tables` instead, as `intersect` does.
extends: records
params:
  "on": { type: text, required: true, help: "The key: COLS of both sides, or COLS=COLS of the left and the right." }
  type:
    type: text
    choices: [inner, left, right, full, semi, anti]
    default: inner
    help: Which rows the result has. semi and anti give the left rows that do and do not match.
  select:
    type: text
    yields: true
    help: "The columns to keep, by the result's names or as left.COL and right.COL. NAME= before one names it."
prefixed-params: { left: records, right: records }
