about: Two inputs, and the flags of `records` for each of them.
extends: records
params:
  left: { type: path, help: "The left table: files, folders or globs, or - for stdin." }
  right: { type: path, help: The right table. }
prefixed-params: { left: records, right: records }
