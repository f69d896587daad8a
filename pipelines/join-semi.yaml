about: Join in the reducers, after dropping the rows that lack a key of the small side.
extends: join
let:
  table: mr-join plan --strategy=semi $(--left) $(--right) $(--records) $(--sides) $(--capacity)
