params:
  input: { type: path }
jobs:
  hours:
    input: $(input)
    mapper: awk -F ':' '{ print $2 "\t1" }'
  visits:
    run: groupby $(hours) --columns hour,n --key hour --agg visits=sum:n
