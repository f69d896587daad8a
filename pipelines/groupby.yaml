about: Aggregate rows by key, with exact sums.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  key: { type: text, help: "The columns to group by, such as time:hour,status. Without it there is one row." }
  agg:
    type: text
    default: count
    help: >-
      A list of count, or FUNCTION:COL with count, sum, avg, min, max, var, stddev, count-distinct or
      approx-distinct.
let:
  table: mr-table probe --listing $(input) $(--records) $(--key) $(--agg) --sorted
jobs:
  # The mapper's table outlasts any sort buffer, so `mr-groupby combine` would find nothing.
  groups:
    input: $(input)
    mapper: mr-groupby map $(--records) $(table.flags) $(--key) $(--agg)
    reducer: mr-groupby reduce $(--records) $(table.flags) $(--key) $(--agg)
