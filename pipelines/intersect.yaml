about: List once each row or key of the left table that the right one has too.
examples:
  - tabmill intersect --left january.csv --right february.csv --key customer
extends: two-tables
params:
  key:
    type: text
    help: "The columns to compare: COLS of both sides, or COLS=COLS. By default the whole row."
let:
  table: mr-sets plan $(--left) $(--right) $(--records) $(--to) $(--result-format) $(--two-tables) $(--key)
uses: { left: $(table.left-uses), right: $(table.right-uses) }
jobs:
  # There is no combiner, since the mapper already drops repeats in tables of its own.
  intersect:
    input: [$(left), $(right)]
    mapper: >-
      mr-sets map $(--records) $(--two-tables) $(table.flags) $(--key)
      --left-names=$(left.names) --right-names=$(right.names)
      --left-file-names=$(table.if-filename)$(left.names)
      --right-file-names=$(table.if-filename)$(right.names)
    reducer: mr-sets reduce intersect $(--records) $(--two-tables) $(table.flags) $(--key)
    reducers: $(table.reducers)
