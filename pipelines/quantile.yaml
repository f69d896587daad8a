about: The values below which given shares of a column lie.
extends: median
params:
  at: { type: text, required: true, help: "The shares, from 0 to 1, such as 0.5,0.99." }
  tolerance: { type: text, required: false, help: Stop once each rank is certain to be off by at most this share of the values. }
let:
  table: mr-table probe --listing $(input) $(--records) --first=q --key=$(by) $(--at) $(--tolerance)
jobs:
  select:
    input: $(input)
    mapper: mr-quantile map $(--records) $(table.flags) $(--by) $(--at) $(--tolerance) --previous=$(previous)
    reducer: mr-quantile reduce $(--records) $(table.flags) $(--by) $(--at) $(--tolerance)
    reducers: 1
    conf: { tabmill.output.estimate: $(tolerance) }
    repeat: { until: $(this.rounds-to-come) = 0, limit: 16 }
