about: What the pipelines over words share.
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  tokens:
    type: text
    choices: [whitespace, words]
    default: whitespace
    help: Cut at ASCII white space, or into Unicode words with Chinese segmented.
  lowercase: { type: flag, help: Put words in lower case. }
every-job:
  shuffle: lines
  conf:
    # Small files may share a task, if the commands declare that they can.
    tabmill.tasks.shared: true
