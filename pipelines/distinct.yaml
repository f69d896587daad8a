about: List each row, key or word once.
extends: records
params:
  input: { type: path, help: "Files, folders or globs to read, or - for stdin." }
  key: { type: text, help: "The columns to take, such as 1,3. By default the whole row." }
  tokens: { type: text, choices: [whitespace, words], help: "Take the words of documents, cut this way." }
  lowercase: { type: flag, help: Put words in lower case. }
let:
  table: mr-table probe --listing $(input) $(--records) $(--key) $(--tokens) --sorted
jobs:
  # The mapper's table outlasts any sort buffer, so `mr-distinct combine` would find nothing.
  distinct:
    input: $(input)
    mapper: mr-distinct map $(--records) $(table.flags) $(--key) $(--tokens) $(--lowercase)
    reducer: mr-distinct reduce $(--records) $(table.flags) $(--key)
