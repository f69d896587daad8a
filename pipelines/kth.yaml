about: The K-th largest value of a column.
extends: median
params:
  k: { type: int, min: 1, help: "The rank, from 1." }
  smallest: { type: flag, help: Count from the smallest. }
jobs:
  select:
    input: $(input)
    mapper: mr-quantile map $(--records) $(table.flags) $(--by) -k $(k) $(--smallest) --previous=$(previous)
    reducer: mr-quantile reduce $(--records) $(table.flags) $(--by) -k $(k) $(--smallest)
    reducers: 1
    repeat: { until: $(this.rounds-to-come) = 0, limit: 16 }
