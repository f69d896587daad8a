about: >-
  What the pipelines over records share, besides the flags of `records`. Each has a `let` called
  `table`, which prints what `mr-table probe` does.
params:
  to: { type: text, choices: [tsv, csv, jsonl], default: tsv, help: The format to print. A folder from -o holds TSV. }
every-job:
  shuffle: lines
  conf:
    tabmill.input.raw: true
    tabmill.output.direct: true
    mapreduce.input.fileinputformat.split.minsize: $(table.min-split)
    # Otherwise Hadoop would turn a CR inside quotes into an LF.
    textinputformat.record.delimiter: "$(table.if-csv)\n"
  fail-if:
    $(this.bad-rows) > $(max-bad): $(this.bad-rows) rows are bad, which is more than --max-bad $(max-bad)
beside:
  _columns: $(table.columns)
print: mr-table print $(result) $(--to)
skip-print: $(table.plain) $(to) = true tsv
