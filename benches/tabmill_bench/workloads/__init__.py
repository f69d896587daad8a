"""The catalogue of workloads, one module to a family.

To enter tabmill in a workload, add `"tabmill": tabmill("PATTERN FILE ...")` to its contenders;
from then on it runs by default. To add a workload, append it to its family's `WORKLOADS`.
"""

from ..workload import Workload
from . import grouping, joins, limits, ranking, sorting, streaming, text, twins

WORKLOADS: dict[str, Workload] = {
    workload.name: workload
    for family in (text, streaming, grouping, sorting, ranking, joins, twins, limits)
    for workload in family.WORKLOADS
}

# Those whose ratios make up the geometric mean.
HEADLINE = {
    *("wordcount", "index", "distinct", "groupby-few", "groupby-many", "groupby-huge"),
    *("sort-numbers", "sort-records", "sort-records-128mb", "median", "topk", "frequent"),
    *("join-small", "join-large", "join-selective"),
}
