about: Join in the reducers, shuffling both sides by key.
extends: join
let:
  table: mr-join plan --strategy=repartition $(--left) $(--right) $(--records) $(--sides) $(--capacity)
