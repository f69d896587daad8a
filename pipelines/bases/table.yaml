about: What the pipelines over records share, besides the flags of `records`.

# Each of them has a `let` called `table`, which runs its pattern's plan. docs/plans.md lists the
# values that a plan prints.
extends: result-format
params:
  to:
    type: text
    choices: [tsv, csv, jsonl, json, table, bars, markdown, spreadsheet, parquet]
    default: tsv
    of-result: true
    heading: The result
    help: The format to print, which on a terminal is table by default. With -o, tsv, csv, jsonl or parquet.
every-job:
  shuffle: lines
  conf:
    # Small files may share a task, if the commands declare that they can.
    tabmill.tasks.shared: true
    mapreduce.input.fileinputformat.split.minsize: $(table.min-split)
    # Hadoop would turn a CR inside a CSV's quotes into an LF, unless only LF ends a record. Where
    # each CR ends a line, `if-csv` has no value, so the property is not set.
    textinputformat.record.delimiter: "$(table.if-csv)\n"
  fail-if:
    $(this.bad-rows) > $(max-bad): $(this.bad-rows) rows are bad, which is more than --max-bad $(max-bad)
beside:
  _columns: $(table.columns)
print: mr-table print $(result) $(--to) $(--result-format)
on-terminal: { to: table }
# Parts that need no header and no merge are in their final format already.
skip-print: $(to) = $(table.final-format) and $(print-header) = false
print-merges: $(table.sorted) = true
# Where that leaves nothing to merge, the last tasks can write the format and the header themselves.
task-print: ["$(table.if-row-by-row)$(to) $(typed) $(print-header)", $(table.columns)]
store:
  when: $(to) != tsv
  run: convert $(result) $(--to) $(--result-format)
