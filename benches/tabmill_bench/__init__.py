"""Tabmill's benchmarks: text-in, text-out workloads and the peers to beat on them.

A `Workload` names its inputs (`data`), its contenders (`contenders`) and how to reduce an
answer to a digest (`digests`). `measure` runs each contender in a `session` of its own and
compares the digests; `report` prints the outcome. The catalogue is in `workloads`.

Every engine's process imports this package to find its query, and its memory is measured. So
third-party modules are imported inside the functions that use them, never at the top of a file.
"""
