about: The middle value of a column, or the mean of the middle two.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  by: { type: text, default: 1, help: "The column, read as numbers unless it is typed." }
let:
  table: mr-table probe --listing $(input) $(--records) --key=$(by)
jobs:
  select:
    input: $(input)
    mapper: mr-quantile map $(--records) $(table.flags) $(--by) --previous=$(previous)
    reducer: mr-quantile reduce $(--records) $(table.flags) $(--by)
    reducers: 1
    repeat: { until: $(this.rounds-to-come) = 0, limit: 16 }
