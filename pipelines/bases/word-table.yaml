about: What makes a table of the result of a pipeline over words.

# Each such pipeline has a `let` called `word-plan`, which names its columns.
extends: [words, result-format]
params:
  to:
    type: text
    choices: [tsv, csv, jsonl, json, table, bars, markdown, spreadsheet, parquet]
    default: tsv
    yields: true
    of-result: true
    heading: The result
    help: The format to print, which on a terminal is table by default. With -o, tsv, csv, jsonl or parquet.
beside:
  _columns: $(word-plan.columns)
print: mr-table print --merge $(result) $(--to) $(--result-format)
print-merges: $(word-plan.sorted) = true
task-print: ["$(word-plan.if-row-by-row)$(to) $(typed) $(print-header)", $(word-plan.columns)]
on-terminal: { to: table }
store:
  when: $(to) != tsv
  run: convert $(result) $(--to) $(--result-format)
