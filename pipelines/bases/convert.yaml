about: Write a result as a folder of CSV or JSON Lines. This is the `store` step of the tables.
extends: result-format
params:
  input: { type: path }
  to: { type: text }
let:
  table: mr-table plan-convert --listing $(input) $(--to) $(--result-format)
jobs:
  convert:
    input: $(input)
    mapper: mr-table convert $(--to) $(--result-format) $(table.flags)
    shuffle: lines
    # Each part stays one part.
    conf: { mapreduce.input.fileinputformat.split.minsize: 1152921504606846976 }
beside:
  _columns: $(table.columns)
