"""Workloads that group rows by a key."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import distinct_words
from ..contenders import ClickHouse, Contenders, Polars, Shell
from ..digests import same_lines, same_numbers
from ..sources import Source
from ..workload import MemoryLimit, Speedup, Workload
from .common import AWK, LINEITEM, SORT, halves, sql, tabmill

if TYPE_CHECKING:
    import polars as pl


def _table_sql(template: str, last: int, table: Source = LINEITEM) -> Contenders:
    """The SQL peers for a query on no column after `last`."""
    by_hand = ClickHouse(template.format(t=table.chdb_lines(last)))
    return {**sql(template, t=table), "chdb-lines": by_hand}


def distinct(name: str, table: Source, goal: Speedup) -> Workload:
    contenders: Contenders = {
        "tabmill": tabmill(f"distinct {table.file} --key 1"),
        **_table_sql("SELECT DISTINCT l1 FROM {t}", 1, table),
        "polars": Polars(lambda: table.polars().select("l1").unique()),
        "gnu": halves(table.file, "cut -f1 | uniq", f"{SORT} -u"),
    }
    return Workload(name, (table.file,), same_lines, contenders, goal)


def _groupby_few() -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        groups = LINEITEM.polars().group_by("l9", "l10")
        return groups.agg(pl.len(), pl.sum("l5"), pl.sum("l6"), pl.mean("l7"))

    query = "SELECT l9, l10, count(*), sum(l5), sum(l6), avg(l7) FROM {t} GROUP BY l9, l10"
    contenders: Contenders = {
        "tabmill": tabmill("groupby lineitem.tsv --key 9,10 --agg count,sum:5,sum:6,avg:7"),
        **_table_sql(query, 10),
        "polars": Polars(polars),
        "gnu": halves(
            "lineitem.tsv",
            f"{AWK} '{{k = $9 OFS $10; n[k]++; a[k] += $5; b[k] += $6; c[k] += $7}}"
            " END {for (k in n) print k, n[k], a[k], b[k], c[k]}'",
            f"{AWK} '{{k = $1 OFS $2; n[k] += $3; a[k] += $4; b[k] += $5; c[k] += $6}}"
            " END {for (k in n) print k, n[k], a[k], b[k], c[k] / n[k]}'",
        ),
    }
    return Workload("groupby-few", ("lineitem.tsv",), same_numbers(keys=2), contenders, Speedup(3))


def groupby(name: str, table: Source, key: int, goal: Speedup) -> Workload:
    """Counts rows and adds up column 6."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        return table.polars().group_by(f"l{key}").agg(pl.len(), pl.sum("l6"))

    end = "END {for (k in n) print k, n[k], s[k]}"
    contenders: Contenders = {
        "tabmill": tabmill(f"groupby {table.file} --key {key} --agg count,sum:6"),
        **_table_sql(f"SELECT l{key}, count(*), sum(l6) FROM {{t}} GROUP BY l{key}", 6, table),
        "polars": Polars(polars),
    }
    if not table.file.endswith(".gz"):
        contenders["gnu"] = halves(
            table.file,
            f"{AWK} '{{n[${key}]++; s[${key}] += $6}} {end}'",
            f"{AWK} '{{n[$1] += $2; s[$1] += $3}} {end}'",
        )
    return Workload(name, (table.file,), same_numbers(keys=1), contenders, goal)


def _groupby_50m() -> Workload:
    """Far more groups than the memory budget can hold."""
    words = "tr ' ' '\\n' < 50m-words.txt | "
    return Workload(
        "groupby-50m",
        ("50m-words.txt",),
        distinct_words.digest,
        {"tabmill": Shell(words + tabmill("groupby - --key 1 --memory 256M").script)},
        MemoryLimit(256),
        expected=distinct_words.expected_digest,
    )


WORKLOADS = (
    distinct("distinct", LINEITEM, Speedup(2)),
    _groupby_few(),
    groupby("groupby-many", LINEITEM, 2, Speedup(2.5)),
    groupby("groupby-huge", LINEITEM, 1, Speedup(2)),
    _groupby_50m(),
)
