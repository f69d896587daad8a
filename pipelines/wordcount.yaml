about: Count each word of a set of documents.
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  tokens:
    type: text
    choices: [whitespace, words]
    default: whitespace
    help: Cut at ASCII white space, or into Unicode words with Chinese segmented.
  lowercase: { type: flag, help: Put words in lower case. }
jobs:
  counts:
    input: $(input)
    mapper: mr-wordcount map $(--tokens) $(--lowercase)
    combiner: mr-wordcount combine
    reducer: mr-wordcount reduce
    shuffle: lines
    conf: { tabmill.input.raw: true, tabmill.input.packed: true, tabmill.output.direct: true }
print: mr-table print --merge $(result)
