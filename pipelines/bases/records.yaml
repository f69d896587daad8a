# `make generate` writes this file from `Reading` and `Description` in the record crate.
about: The flags that say how a table is written, and which of its rows count.
extends: table
params:
  "where":
    type: text
    repeats: true
    help: "Keep only the rows where COL OP VALUE holds, with = != < <= > >= or ~ (regex). Repeats mean AND."
  "format":
    type: text
    choices: [tsv, csv, jsonl, access-log]
    help: "How rows are written. By default TSV, but a pipeline also knows .csv, .jsonl and .ndjson."
  "delimiter":
    type: text
    help: "The character between fields. By default a tab, or in CSV a comma or what a pipeline finds."
  "header":
    type: flag
    help: "The first row names the columns, as it does in CSV or when a column is given by name."
  "no-header":
    type: flag
    help: "The first row is data."
  "columns":
    type: text
    help: "The names in the header, to find it under a title, or names for a table that has none."
  "multiline":
    type: flag
    help: "CSV fields may hold line breaks, so keep files whole."
  "log-format":
    type: text
    help: "An access log's format, as nginx's log_format writes it."
  "null":
    type: text
    repeats: true
    help: "A text that stands for a missing value. It may be repeated."
  "decimal-comma":
    type: flag
    help: "Numbers are written as 1,5 for one and a half."
  "time-format":
    type: text
    help: "How times are written, such as %d/%m/%Y, or epoch-ms."
  "max-bad":
    type: int
    min: 0
    default: 0
    help: "Skip up to this many bad rows instead of failing."
