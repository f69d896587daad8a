about: The most frequent words in a set of documents.
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  k: { type: int, default: 10, min: 1, help: How many words to keep. }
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
  top:
    input: $(counts)
    mapper: mr-topk map --by 2 -k $(k) --ties-by-column
    reducer: mr-topk reduce --by 2 -k $(k)
    reducers: 1
    shuffle: lines
    conf: { tabmill.input.raw: true, tabmill.output.direct: true }
