about: Join two tables, by the strategy that suits their sizes and filters.
extends: sides
params:
  left: { type: path, help: "The left table: files, folders or globs, or - for stdin." }
  right: { type: path, help: The right table. }
  capacity: { type: int, min: 1, help: The keys that a Bloom filter is for. By default a job counts them. }
  error-rate: { type: text, help: The share of other keys that a Bloom filter lets pass. By default 0.01. }
let:
  table: mr-join plan $(--left) $(--right) $(--records) $(--sides) $(--capacity) $(--error-rate) --tasks=$(reducers)
jobs:
  # At most one kind of summary is made of the small side.
  rows:
    when: $(table.summary) = rows
    input: $(table.small)
    mapper: mr-join small $(--records) $(--sides) $(table.flags)
  keys:
    when: $(table.summary) = keys
    input: $(table.small)
    mapper: mr-join keys $(--records) $(--sides) $(table.flags)
    reducer: mr-distinct combine
  count:
    when: $(table.counts-keys) = true
    input: $(table.small)
    mapper: mr-join count $(--records) $(--sides) $(table.flags)
    reducer: mr-bloom total
    reducers: 1
  filter:
    when: $(table.summary) = bloom
    input: $(table.small)
    mapper: >-
      mr-join bloom $(--records) $(--sides) $(table.flags)
      --capacity=$(count.capacity) $(--capacity) $(--error-rate) --room=$(table.room)
    reducer: mr-bloom or
    reducers: 1

  # One of these two runs. `most-held` is negative unless the rows were summarised.
  replicated:
    when: $(rows.table-bytes) <= $(table.most-held)
    input: $(table.large)
    mapper: >-
      mr-join replicated $(rows) $(--records) $(--sides) $(table.flags)
      --earlier-bad-rows=$(rows.bad-rows)
    conf: { tabmill.output.unordered: true }
  repartition:
    when: $(rows.table-bytes) > $(table.most-held)
    input: [$(left), $(right)]
    mapper: >-
      mr-join map $(--records) $(--sides) $(table.flags) --left-names=$(left.names) --right-names=$(right.names)
      --keys=$(keys) --bloom=$(filter) --table-bytes=$(rows.table-bytes)
    reducer: mr-join reduce $(--records) $(--sides) $(table.flags)
    conf: { tabmill.output.unordered: true }
