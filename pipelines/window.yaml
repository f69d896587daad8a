about: Add ranks, running sums, neighbours and sessions to the rows of each group.
examples:
  - tabmill window orders.csv --per customer --by day --add n=row-number,total=cumsum:amount
  - tabmill window access.log --format access-log --per ip --by time --add visit=session:30m
extends: records
params:
  input: { type: path, reread: true, help: "Files, folders or globs to read, or - for stdin." }
  per: { type: text, help: The columns that make the groups. By default all rows are one. }
  by: { type: text, help: "The columns that order a group's rows, such as time or price:num:desc." }
  add:
    type: text
    required: true
    help: >-
      A list of row-number, rank, dense-rank, session:30m, or FUNCTION:COL with lag, lead, delta, cumsum,
      share or moving-avg7. lag3 reaches three rows back. NAME= before one names it.
let:
  table: mr-window plan --listing $(input) $(--records) $(--to) $(--result-format) $(--per) $(--by) $(--add)
uses: { input: $(table.uses) }
jobs:
  # If the groups must come in order, a sample of the rows decides where one part ends.
  cuts:
    when: $(table.needs-cuts) = true
    input: $(input)
    mapper: mr-window sample $(--records) $(table.flags) $(--per) $(--by) $(--add) --buckets $(reducers) --file-names=$(table.if-filename)$(input.names)
    merger: mr-partition thin --buckets $(reducers)
    reducer: mr-partition cuts --buckets $(reducers)
    reducers: 1
  window:
    input: $(input)
    mapper: mr-window map $(--records) $(table.flags) $(--per) $(--by) $(--add) --cuts=$(cuts) --file-names=$(table.if-filename)$(input.names)
    reducer: mr-window reduce $(--records) $(table.flags) $(--per) $(--by) $(--add)
