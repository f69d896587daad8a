"""Workloads that join two TPC-H tables: the whole left row, then the whole right row."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_lines, sorted_lines
from ..settings import THREADS
from ..sources import Source
from ..workload import MemoryLimit, Speedup, Workload
from .common import AWK, halves, polars_field, sql, tabmill

if TYPE_CHECKING:
    import polars as pl


_WIDTHS = {"lineitem.tsv": 16, "orders.tsv": 9, "customer.tsv": 8, "supplier.tsv": 7}


def join(
    name: str, left: str, key: int, right: str, goal: Speedup, nation: int | None = None
) -> Workload:
    """Match column `key` of `left` with column 1 of `right`; `nation` filters its column 4."""
    a = Source(left, "a", _WIDTHS[left.removeprefix("shuffled-")], **{f"a{key}": "int"})
    b = Source(right, "b", _WIDTHS[right.removeprefix("shuffled-")], b1="int")
    a_lines, b_lines = Source(left, "a", 1), Source(right, "b", 1)

    def where(column: str) -> str:
        return "" if nation is None else f" WHERE {column} = '{nation}'"

    def polars() -> pl.LazyFrame:
        import polars as pl

        rows = b.polars() if nation is None else b.polars().filter(pl.col("b4") == str(nation))
        return a.polars().join(rows, left_on=f"a{key}", right_on="b1", coalesce=False)

    def polars_lines() -> pl.LazyFrame:
        import polars as pl

        def field(column: str, n: int) -> pl.Expr:
            return polars_field(column, n).cast(pl.Int32)

        rows = b_lines.polars()
        rows = rows if nation is None else rows.filter(field("b1", 4) == nation)
        probe = a_lines.polars().with_columns(field("a1", key))
        return probe.join(rows.with_columns(field("b1", 1)), on="key").select("a1", "b1")

    def sql_lines(probe: str, build: str, field: str) -> str:
        return (
            f"SELECT a1, b1 FROM (SELECT a1, {field.format('a1', key)} AS k FROM {probe}) AS a"
            f" JOIN (SELECT b1, {field.format('b1', 1)} AS k FROM {build}"
            f"{where(field.format('b1', 4))}) AS b USING (k)"
        )

    query = f"SELECT * FROM {{a}} AS a JOIN (SELECT * FROM {{b}}{where('b4')}) AS b ON a{key} = b1"
    keep = "" if nation is None else f"if ($4 == {nation}) "
    condition = "" if nation is None else f" --right-where '4 = {nation}'"
    contenders: Contenders = {
        "tabmill": tabmill(f"join --left {left} --right {right} --on {key}=1{condition}"),
        **sql(query, a=a, b=b),
        "polars": Polars(polars),
        "gnu": halves(
            left,
            f"{AWK} 'NR == FNR {{{keep}b[$1] = $0; next}} ${key} in b {{print $0, b[${key}]}}'"
            f" {right} -",
        ),
        "duckdb-lines": DuckDB(
            sql_lines(a_lines.duckdb, b_lines.duckdb, "split_part({}, '\t', {})::INTEGER")
        ),
        "chdb-lines": ClickHouse(
            sql_lines(a_lines.chdb, b_lines.chdb, "toInt32(splitByChar('\t', {0}, {1})[{1}])")
        ),
        "polars-lines": Polars(polars_lines),
    }
    return Workload(name, (left, right), same_lines, contenders, goal)


def _strategies() -> Workload:
    """Our four strategies against each other, on the customers of one nation."""
    sides = "--left orders.tsv --right customer.tsv --on 2=1 --right-where '4 = 7'"
    names = ("replicated", "repartition", "semi", "bloom")
    contenders: Contenders = {name: tabmill(f"join-{name} {sides}") for name in names}
    return Workload(
        "join-strategies", ("orders.tsv", "customer.tsv"), same_lines, contenders, ours="replicated"
    )


def _hot_key(side: str, other: str) -> Workload:
    """One key with 20 million rows on this side, and 2 on the other."""
    sides = f"--{side} hot-key.tsv --{other} two-rows.tsv --on 1"
    script = f'tabmill run join-repartition {sides} --memory 256M -j {THREADS} | wc -l > "$OUT"'
    return Workload(
        f"join-hot-{side}",
        ("hot-key.tsv", "two-rows.tsv"),
        sorted_lines,
        {"tabmill": Shell(script)},
        MemoryLimit(256),
        expected=lambda: "40000000",
    )


WORKLOADS = (
    join("join-small", "lineitem.tsv", 3, "supplier.tsv", Speedup(2.5)),
    join("join-large", "lineitem.tsv", 1, "orders.tsv", Speedup(2)),
    join("join-selective", "orders.tsv", 2, "customer.tsv", Speedup(3), nation=7),
    _strategies(),
    _hot_key("left", "right"),
    _hot_key("right", "left"),
)
