about: The columns and the type of a join, and the flags of `records` for each of its sides.
extends: records
params:
  "on": { type: text, required: true, help: "The key: COLS of both sides, or COLS=COLS of the left and the right." }
  type:
    type: text
    choices: [inner, left, right, full, semi, anti]
    default: inner
    help: Which rows the result has. semi and anti give the left rows that do and do not match.
  left-where: { type: text, repeats: true, help: Filter the left side before the join. }
  left-format: { type: text, choices: [tsv, csv, jsonl, access-log], help: --format for the left side. }
  left-delimiter: { type: text, help: --delimiter for the left side. }
  left-header: { type: flag, help: --header for the left side. }
  left-no-header: { type: flag, help: --no-header for the left side. }
  left-columns: { type: text, help: --columns for the left side. }
  left-multiline: { type: flag, help: --multiline for the left side. }
  left-log-format: { type: text, help: --log-format for the left side. }
  left-null: { type: text, repeats: true, help: --null for the left side. }
  left-decimal-comma: { type: flag, help: --decimal-comma for the left side. }
  left-time-format: { type: text, help: --time-format for the left side. }
  right-where: { type: text, repeats: true, help: Filter the right side before the join. }
  right-format: { type: text, choices: [tsv, csv, jsonl, access-log], help: --format for the right side. }
  right-delimiter: { type: text, help: --delimiter for the right side. }
  right-header: { type: flag, help: --header for the right side. }
  right-no-header: { type: flag, help: --no-header for the right side. }
  right-columns: { type: text, help: --columns for the right side. }
  right-multiline: { type: flag, help: --multiline for the right side. }
  right-log-format: { type: text, help: --log-format for the right side. }
  right-null: { type: text, repeats: true, help: --null for the right side. }
  right-decimal-comma: { type: flag, help: --decimal-comma for the right side. }
  right-time-format: { type: text, help: --time-format for the right side. }
