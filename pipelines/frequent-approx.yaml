about: The K most frequent keys, with estimates from one pass in fixed memory.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  key: { type: text, help: "The columns to count, such as ip. By default the whole row." }
  k: { type: int, default: 10, min: 1, help: How many keys to keep. }
  candidates:
    type: int
    min: 1
    help: Find every key with over one in this many rows. By default 4096, or 16 times K.
let:
  table: mr-table probe --listing $(input) $(--records) $(--key) --then=count
jobs:
  sketch:
    input: $(input)
    mapper: mr-frequent map $(--records) $(table.flags) $(--key) -k $(k) $(--candidates)
    reducer: mr-frequent reduce $(--records) $(table.flags) $(--key) -k $(k)
    reducers: 1
    conf: { tabmill.output.estimate: true }
