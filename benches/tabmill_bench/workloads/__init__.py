"""The catalogue of workloads, one module to a family.

To enter tabmill in a workload, add `"tabmill": tabmill("PATTERN FILE ...")` to its contenders;
from then on it runs by default. To add a workload, append it to its family's `WORKLOADS`.
"""

from ..contenders import DuckDB
from ..many_threads import with_many_threads
from ..workload import Workload
from . import (
    everyday,
    graphs,
    grouping,
    joins,
    limits,
    parquet,
    per_group,
    ranking,
    sorting,
    streaming,
    text,
    twins,
)

WORKLOADS: dict[str, Workload] = {
    workload.name: with_many_threads(workload)
    for family in (
        text,
        streaming,
        grouping,
        sorting,
        ranking,
        joins,
        twins,
        everyday,
        per_group,
        parquet,
        graphs,
        limits,
    )
    for workload in family.WORKLOADS
}

_ON_TSV = {
    *("wordcount", "index", "distinct", "groupby-few", "groupby-many", "groupby-huge"),
    *("sort-numbers", "sort-records", "sort-records-128mb", "median", "topk", "frequent"),
    *("join-small", "join-large", "join-selective"),
}


def _has_duckdb(name: str) -> bool:
    return any(isinstance(each, DuckDB) for each in WORKLOADS[name].contenders.values())


# The sets of workloads whose ratios make up a geometric mean.
HEADLINES = {
    "TSV and text": _ON_TSV,
    "CSV, JSON Lines and logs": {workload.name for workload in everyday.MAIN},
    "All with DuckDB among the peers": set(filter(_has_duckdb, WORKLOADS)),
}
