"""Harder twins of the main workloads, which lack whatever made those easy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_bytes
from ..sources import Source
from ..workload import Speedup, Workload
from .common import LINEITEM, SORT, polars_field, tabmill
from .grouping import distinct, groupby
from .joins import join
from .sorting import sort_numbers, sort_records

if TYPE_CHECKING:
    import polars as pl

_AHEAD = Speedup(1.2)
_SHUFFLED = LINEITEM.in_file("shuffled-lineitem.tsv")


def _with_text_key(file: str) -> Source:
    return Source(file, "l", 16, l6="float")


def _sort_decimals() -> Workload:
    """Whole rows by their price, and then by their bytes."""
    rows, lines = Source("orders.tsv", "o", 9, o4="float"), Source("orders.tsv", "a", 1)

    def polars() -> pl.LazyFrame:
        import polars as pl

        keyed = lines.polars().with_columns(polars_field("a1", 4).cast(pl.Float64))
        return keyed.sort("key", "a1").select("a1")

    contenders: Contenders = {
        "tabmill": tabmill("sort orders.tsv --by 4:num"),
        "duckdb-lines": DuckDB(f"FROM {lines.duckdb} ORDER BY split_part(a1, '\t', 4)::DOUBLE, a1"),
        "chdb-lines": ClickHouse(f"SELECT line FROM {rows.chdb_lines(4)} ORDER BY o4, line"),
        "polars-lines": Polars(polars),
        "gnu": Shell(f"{SORT} -t$'\\t' -k4,4n orders.tsv > \"$OUT\""),
    }
    return Workload("sort-decimals", ("orders.tsv",), same_bytes, contenders, _AHEAD)


WORKLOADS = (
    distinct("distinct-shuffled", _SHUFFLED, _AHEAD),
    groupby("groupby-shuffled", _SHUFFLED, 1, _AHEAD),
    join("join-shuffled", "shuffled-lineitem.tsv", 1, "shuffled-orders.tsv", _AHEAD),
    groupby("groupby-40-bytes", _with_text_key("hashed-lineitem.tsv"), 2, _AHEAD),
    groupby("groupby-prefixed", _with_text_key("prefixed-lineitem.tsv"), 2, _AHEAD),
    groupby("groupby-crlf", LINEITEM.in_file("crlf-lineitem.tsv"), 2, _AHEAD),
    groupby("groupby-gzip", LINEITEM.in_file("lineitem.tsv.gz"), 2, _AHEAD),
    sort_records("sort-prefixed", "prefixed-records.tsv", _AHEAD),
    sort_records("sort-presorted", "sorted-records.tsv", _AHEAD),
    sort_numbers("sort-skewed", "skewed-numbers.txt", _AHEAD),
    _sort_decimals(),
)
