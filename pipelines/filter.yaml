about: Keep the rows that match, and some of their columns.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  select: { type: text, help: "The columns to keep, such as ip,path. By default the whole row." }
let:
  table: mr-table probe --listing $(input) $(--records) $(--select)
jobs:
  filter:
    input: $(input)
    mapper: mr-filter map $(--records) $(table.flags) $(--select)
