about: Join in the mappers, each of which holds the small side.
extends: join
let:
  table: mr-join plan --strategy=replicated $(--left) $(--right) $(--records) $(--sides) $(--capacity)
every-job:
  fail-if:
    $(this.table-bytes) > $(table.room): >-
      the small side needs $(this.table-bytes) bytes, but a mapper may hold $(table.room);
      raise --memory, or use join-repartition, join-semi or join-bloom
