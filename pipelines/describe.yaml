about: A first look at a table, with the type, counts, extremes and mean of each column.
examples:
  - tabmill describe orders.csv
  - tabmill describe access.log --format access-log
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
let:
  table: mr-describe plan --listing $(input) $(--records) $(--to) $(--result-format)
jobs:
  summaries:
    input: $(input)
    mapper: mr-describe map $(--records) $(table.flags) --hashes=$(table.hashes) --file-names=$(table.if-filename)$(input.names)
    merger: mr-describe combine --hashes=$(table.hashes)
    reducer: mr-describe reduce --hashes=$(table.hashes)
    reducers: 1
# Eight columns leave little room on a screen, and a name or a time that is cut says nothing.
print: mr-table print --wrap $(result) $(--to) $(--result-format)
# A pipeline that has its own `print` inherits neither of these.
on-terminal: { to: table }
store:
  when: $(to) != tsv
  run: convert $(result) $(--to) $(--result-format)
