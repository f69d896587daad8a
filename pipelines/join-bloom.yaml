about: Join in the reducers, after dropping rows by a Bloom filter of the small side.
extends: join
let:
  table: mr-join plan --strategy=bloom $(--left) $(--right) $(--records) $(--sides) $(--capacity)
