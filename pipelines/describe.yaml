about: A first look at a table, with the type, counts, extremes and mean of each column.
examples:
  - tabmill describe orders.csv
  - tabmill describe access.log --format access-log
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
let:
  table: mr-describe plan --listing $(input) $(--records) $(--to) $(--result-format)
jobs:
  summaries:
    input: $(input)
    mapper: mr-describe map $(--records) $(table.flags) --hashes=$(table.hashes) --file-names=$(table.if-filename)$(input.names)
    reducer: mr-describe reduce --hashes=$(table.hashes)
    reducers: 1
