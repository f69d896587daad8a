about: Find the length of the shortest path from one node of a graph to each other.
examples:
  - tabmill paths roads.csv --from Oslo --weight km --undirected
  - tabmill paths access.log --format access-log --source referer --target path --from /
extends: graph
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  from: { type: text, required: true, help: The node at which all paths start. }
  weight: { type: text, required: false, help: The column with the length of each edge. By default each has length 1. }
  undirected: { type: flag, help: Follow each edge in both directions. }
  rounds: { type: int, default: 20, min: 1, help: "For a graph that does not fit, the most rounds before one task finishes from disk." }
  finish-bytes: { type: int, default: 8589934592, min: 0, help: The most bytes that this task may get. The rounds go on while more are left. }
let:
  table: >-
    mr-paths plan --listing $(input) $(--records) $(--to) $(--result-format)
    $(--graph) $(--from) $(--weight) $(--undirected)
jobs:
  whole:
    when: $(table.may-fit) = true
    input: $(input)
    mapper: mr-paths map $(--records) $(table.flags) $(--graph) $(--from) $(--weight) $(--undirected) --file-names=$(table.if-filename)$(input.names)
    reducer: mr-paths reduce $(--records) $(table.flags) $(--graph) $(--from) $(--weight) $(--undirected)
    reducers: 1
    fail-if:
      $(this.too-large) = 0 and $(this.starts) = 0: &no-node --from `$(from)` is no node of the graph; check its spelling, and --source and --target

  # The rest is for a graph that one task cannot hold.
  links:
    when: &in-rounds $(table.may-fit) = false or $(whole.too-large) > 0
    input: $(input)
    mapper: mr-paths edges $(--records) $(table.flags) $(--graph) $(--from) $(--weight) $(--undirected) --file-names=$(table.if-filename)$(input.names)
    reducer: mr-paths relax $(--weight)
    fail-if:
      $(this.starts) = 0: *no-node
  search:
    when: *in-rounds
    input: $(previous)
    mapper: cat
    reducer: mr-paths relax $(--weight)
    repeat:
      from: $(links)
      until: >-
        $(this.frontier) = 0 or $(this.bytes-left) <= $(table.room)
        or $(round) >= $(rounds) and $(this.bytes-left) <= $(finish-bytes)
      limit: 100000
  finish:
    when: $(search.frontier) > 0
    input: $(search)
    mapper: cat
    reducer: mr-paths finish
    reducers: 1
  distances:
    when: *in-rounds
    input: [$(search), $(finish)]
    mapper: mr-paths distances
    reducer: mr-paths rows $(--records) $(table.flags) $(--graph) $(--from)
    reducers: $(table.reducers)
