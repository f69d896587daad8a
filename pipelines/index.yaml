about: List the files that hold each word.
extends: words
params:
  counts: { type: flag, help: Follow each file with a colon and the number of occurrences in it. }
jobs:
  # A mapper has one file and writes each word once, so `mr-index combine` would find nothing.
  index:
    input: $(input)
    mapper: mr-index map $(--words) $(--counts) --names $(input.names)
    reducer: mr-index reduce $(--counts)
print: mr-table print --merge $(result)
