about: Keep the rows that match, and some of their columns.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  select: { type: text, help: "The columns to keep, such as ip,path. By default the whole row." }
  keys: { type: path, help: Keep only the rows whose key starts a line of this TSV file or output folder. }
  bloom: { type: path, help: Keep only the rows whose key may be in this Bloom filter. }
  key: { type: text, required: false, help: The columns of that key. By default the whole row. }
  invert: { type: flag, help: Keep the rows whose key is not among them. }
let:
  table: mr-table probe --listing $(input) $(--records) $(--select) --by=$(key)
jobs:
  filter:
    input: $(input)
    mapper: mr-filter map $(--records) $(table.flags) $(--select) $(--keys) $(--bloom) $(--key) $(--invert)
