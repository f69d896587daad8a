about: The customers who have spent most.
examples:
  - tabmill run best.yaml shop/orders.csv -k 2
params:
  input: { type: path, help: "Orders, with the columns customer and amount." }
  k: { type: int, default: 3, help: How many customers to print. }
jobs:
  totals:
    run: groupby $(input) --key customer --agg spent=sum:amount
  named:
    run: join --left $(totals) --right shop/customers.csv --on customer --select name,city,spent
  best:
    run: topk $(named) --by spent -k $(k)
