about: Draw N rows, each as likely as any other.
examples:
  - tabmill sample orders.csv -n 5
  - tabmill sample access.log --format access-log -n 2 --per status --seed 7
extends: records
params:
  input: { type: path, reread: true, help: "Files, folders or globs to read, or - for stdin." }
  "n": { type: int, min: 1, help: How many rows to draw. }
  per: { type: text, required: false, help: Draw N rows from each group that these columns make. }
  seed: { type: int, default: 0, help: Another seed gives another sample. }
let:
  table: mr-sample plan --listing $(input) $(--records) $(--to) $(--result-format) -n $(n) $(--per) $(--seed)
uses: { input: $(table.uses) }
jobs:
  # This job lets the next one drop most rows. A small input gives the same sample without it.
  survey:
    when: $(table.bytes) > 262144
    input: $(input)
    mapper: mr-sample survey $(--records) $(table.flags) -n $(n) $(--per) $(--seed) --counters=$(table.counters) --file-names=$(table.if-filename)$(input.names)
    reducer: mr-sample total -n $(n)
  draw:
    input: $(input)
    mapper: mr-sample map $(--records) $(table.flags) -n $(n) $(--per) $(--seed) --counters=$(table.counters) --survey=$(survey) --file-names=$(table.if-filename)$(input.names)
    reducer: mr-sample draw -n $(n) $(--per) $(--seed)
  # Each reducer of `draw` has picked N rows of each group from its part.
  first:
    input: $(draw)
    mapper: cat
    reducer: mr-sample reduce -n $(n)
    reducers: $(table.reducers)
