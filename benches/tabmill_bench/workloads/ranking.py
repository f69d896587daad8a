"""Workloads that pick by rank: the median, the largest rows, the most frequent keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_bytes, same_numbers, same_top, sorted_lines
from ..settings import DATA
from ..sources import Source
from ..workload import MemoryLimit, Speedup, Workload
from .common import AWK, LINEITEM, SORT, halves, polars_field, sql, tabmill

if TYPE_CHECKING:
    import polars as pl


def _median() -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        return LINEITEM.polars().select(pl.median("l6"))

    contenders: Contenders = {
        "tabmill": tabmill("median lineitem.tsv --by 6"),
        "duckdb": DuckDB(f"SELECT median(l6) FROM {LINEITEM.duckdb}"),
        "chdb": ClickHouse(f"SELECT medianExact(l6) FROM {LINEITEM.chdb}"),
        "chdb-lines": ClickHouse(f"SELECT medianExact(l6) FROM {LINEITEM.chdb_lines(6)}"),
        "polars": Polars(polars),
        "gnu": halves("lineitem.tsv", "cut -f6", "datamash median 1"),
    }
    return Workload("median", ("lineitem.tsv",), same_numbers(keys=0), contenders, Speedup(2.5))


def _topk() -> Workload:
    rows, lines = Source("lineitem.tsv", "l", 16, l6="float"), Source("lineitem.tsv", "a", 1)

    def polars_lines() -> pl.LazyFrame:
        import polars as pl

        keyed = lines.polars().with_columns(polars_field("a1", 6).cast(pl.Float64))
        return keyed.sort("key", descending=True).head(100).select("a1")

    contenders: Contenders = {
        "tabmill": tabmill("topk lineitem.tsv --by 6 -k 100"),
        **sql("SELECT * FROM {t} ORDER BY l6 DESC LIMIT 100", t=rows),
        "polars": Polars(lambda: rows.polars().top_k(100, by="l6").sort("l6", descending=True)),
        "chdb-lines": ClickHouse(
            f"SELECT line FROM {rows.chdb_lines(6)} ORDER BY l6 DESC LIMIT 100"
        ),
        "duckdb-lines": DuckDB(
            f"FROM {lines.duckdb} ORDER BY split_part(a1, '\t', 6)::DOUBLE DESC LIMIT 100"
        ),
        "polars-lines": Polars(polars_lines),
        "gnu": halves(  # pass on a row only if it is among the 100 largest so far
            "lineitem.tsv",
            f"{AWK} 'BEGIN {{m = 1}} $6 > top[m] {{print; top[m] = $6 + 0;"
            " for (i = 1; i <= 100; i++) if (top[i] < top[m]) m = i}'",
            "sort -t$'\\t' -k6,6nr | sed -n 1,100p",
        ),
    }
    return Workload("topk", ("lineitem.tsv",), same_top(column=6), contenders, Speedup(4))


def _frequent() -> Workload:
    keys = Source("zipf.txt", "k", 1)
    contenders: Contenders = {
        "tabmill": tabmill("frequent zipf.txt -k 100"),
        **sql("SELECT k1, count(*) AS n FROM {t} GROUP BY k1 ORDER BY n DESC LIMIT 100", t=keys),
        "polars": Polars(
            lambda: keys.polars().group_by("k1").len().sort("len", descending=True).head(100)
        ),
        "gnu": Shell(
            f"{SORT} zipf.txt | uniq -c | {SORT} -nr"
            ' | mawk \'NR <= 100 {print $2 "\\t" $1}\' > "$OUT"'
        ),
    }
    return Workload("frequent", ("zipf.txt",), same_top(column=2), contenders, Speedup(3))


def _median_500m() -> Workload:
    """25 times the same numbers, which have the same median as once."""

    def expected() -> str:
        numbers = Source(str(DATA / "numbers.txt"), "n", 1, n1="int").polars()
        return str(numbers.median().collect().item()).removesuffix(".0")

    contenders: Contenders = {"tabmill": tabmill(f"median {'numbers.txt ' * 25} --memory 256M")}
    inputs, limit = ("numbers.txt",), MemoryLimit(256)
    return Workload("median-500m", inputs, sorted_lines, contenders, limit, expected=expected)


def _topk_10m() -> Workload:
    """Far more rows to keep than the memory budget can hold."""
    contenders: Contenders = {
        "tabmill": tabmill("topk numbers.txt -k 10000000 --memory 128M"),
        "gnu": Shell(f'{SORT} -nr numbers.txt | sed -n 1,10000000p > "$OUT"'),
    }
    return Workload("topk-10m", ("numbers.txt",), same_bytes, contenders, MemoryLimit(128))


WORKLOADS = (_median(), _topk(), _frequent(), _median_500m(), _topk_10m())
