about: The K most frequent keys, with exact counts.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  key: { type: text, help: "The columns to count, such as ip. By default the whole row." }
  k: { type: int, default: 10, min: 1, help: How many keys to keep. }
  sketch-above:
    type: int
    default: 33554432
    help: For an input of more bytes, first try to find the answer by a sketch and a recount.
let:
  table: mr-table probe --listing $(input) $(--records) $(--key) --then=count
jobs:
  sketch:
    when: $(table.bytes) > $(sketch-above)
    input: $(input)
    mapper: mr-frequent map $(--records) $(table.flags) $(--key) -k $(k)
    reducer: mr-frequent reduce -k $(k) --shortlist
    reducers: 1
  recount:
    when: $(sketch.shortlisted) > 0
    input: $(input)
    mapper: mr-frequent count $(--records) $(table.flags) $(--key) --only=$(sketch)
    reducer: mr-frequent best $(--records) $(table.flags) $(--key) -k $(k) --only=$(sketch)
    reducers: 1
  counts:
    when: $(recount.proved) = 0
    input: $(input)
    mapper: mr-frequent count $(--records) $(table.flags) $(--key)
    reducer: mr-frequent best -k $(k)
  top:
    when: $(recount.proved) = 0
    input: $(counts)
    mapper: cat
    reducer: mr-frequent finish $(--records) $(table.flags) $(--key) -k $(k)
    reducers: 1
