about: The flags besides --to that say how a table is printed.
params:
  typed:
    type: flag
    yields: true
    of-result: true
    heading: The result
    help: With --to jsonl, write numbers as numbers and missing values as null.
  print-header:
    type: flag
    yields: true
    of-result: true
    heading: The result
    help: Print a header even if the input had none.
