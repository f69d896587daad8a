about: The K rows with the largest value in a column, best first.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  by: { type: text, default: 1, help: "The column, read as numbers unless it is typed." }
  k: { type: int, default: 10, min: 1, help: How many rows to keep. }
  smallest: { type: flag, help: "Keep the smallest, not the largest." }
let:
  table: mr-table probe --listing $(input) $(--records) $(--by)
jobs:
  top:
    input: $(input)
    mapper: mr-topk map $(--records) $(table.flags) $(--by) -k $(k) $(--smallest)
    reducer: mr-topk reduce -k $(k)
    reducers: 1
