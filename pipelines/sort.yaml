about: Sort rows, so that the parts in name order are one sorted sequence.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  by: { type: text, help: "The columns to sort by, such as 2:num:desc,1. By default the whole row, as bytes." }
  range: { type: text, help: "The first column is numbers spread evenly over LO..HI, so no sample is needed." }
let:
  table: mr-table probe --listing $(input) $(--records) $(--by) $(--range)
jobs:
  cuts:
    when: $(range) = ""
    input: $(input)
    mapper: mr-partition sample $(--records) $(table.flags) $(--by) --buckets $(reducers)
    reducer: mr-partition cuts --buckets $(reducers)
    reducers: 1
  sort:
    input: $(input)
    mapper: mr-sort map $(--records) $(table.flags) $(--by) $(--range) --cuts=$(cuts)
    reducer: mr-sort reduce
