about: Build a Bloom filter of a key, as text that mr-bloom reads.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  key: { type: text, help: "The columns of the key, such as ip. By default the whole row." }
  capacity: { type: int, min: 1, help: The distinct keys that it is for. By default a job counts them. }
  error-rate: { type: text, default: 0.01, help: The share of other keys that may pass. }
let:
  table: mr-table probe --listing $(input) $(--records) $(--key) $(--error-rate)
jobs:
  count:
    when: $(capacity) = ""
    input: $(input)
    mapper: mr-bloom count $(--records) $(table.flags) $(--key)
    reducer: mr-bloom total
    reducers: 1
  filter:
    input: $(input)
    mapper: >-
      mr-bloom map $(--records) $(table.flags) $(--key)
      --capacity=$(count.capacity) $(--capacity) $(--error-rate)
    combiner: mr-bloom or
    reducer: mr-bloom or
    reducers: 1
beside:
  _columns: tabmill-columns=1
print: cat
