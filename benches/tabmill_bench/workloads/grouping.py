"""Workloads that group rows by a key."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import distinct_words
from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_lines, same_numbers
from ..sources import Source
from ..workload import MemoryLimit, Speedup, Workload
from .common import AWK, LINEITEM, SORT, halves, sql, tabmill, tabmills

if TYPE_CHECKING:
    import polars as pl


def _table_sql(template: str, last: int, table: Source = LINEITEM) -> Contenders:
    """The SQL peers for a query on no column after `last`."""
    by_hand = ClickHouse(template.format(t=table.chdb_lines(last)))
    return {**sql(template, t=table), "chdb-lines": by_hand}


def distinct(name: str, table: Source, goal: Speedup) -> Workload:
    contenders: Contenders = {
        **tabmills(f"distinct {table.file} --key 1"),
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
        **tabmills("groupby lineitem.tsv --key 9,10 --agg count,sum:5,sum:6,avg:7"),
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
    return Workload(
        "groupby-few", ("lineitem.tsv",), same_numbers(keys=2), contenders, Speedup(2, True)
    )


def groupby(name: str, table: Source, key: int, goal: Speedup) -> Workload:
    """Counts rows and adds up column 6."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        return table.polars().group_by(f"l{key}").agg(pl.len(), pl.sum("l6"))

    end = "END {for (k in n) print k, n[k], s[k]}"
    contenders: Contenders = {
        **tabmills(f"groupby {table.file} --key {key} --agg count,sum:6"),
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


def _groupby_csv() -> Workload:
    """The same table with a header, and with quotes around its texts."""
    query = "SELECT l15, count(*), sum(l6) FROM {} GROUP BY l15"
    columns = {name: kind.duckdb for name, kind in LINEITEM.columns.items()}
    source = f"read_csv('lineitem.csv', columns={columns}, header=true, auto_detect=false)"
    call = "tabmill run groupby lineitem.csv --key l15 --agg count,sum:l6 -j 2"
    contenders: Contenders = {
        "tabmill": Shell(f'{call} | tail -n +2 > "$OUT"'),
        "duckdb": DuckDB(query.format(source)),
    }
    return Workload("groupby-csv", ("lineitem.csv",), same_numbers(keys=1), contenders, Speedup(1))


def _groupby_log() -> Workload:
    """DuckDB reads the log as fields between spaces, which is far faster than a regex."""
    columns = {f"c{n}": "VARCHAR" for n in range(1, 11)}
    source = (
        f"read_csv('access.log', columns={columns}, delim=' ', header=false, auto_detect=false)"
    )
    hour = "date_trunc('hour', strptime(c4, '[%d/%b/%Y:%H:%M:%S'))"
    query = (
        "SELECT strftime(h, '%Y-%m-%dT%H:%M:%SZ'), c7, n, s FROM"
        f" (SELECT {hour} AS h, c7, count(*) AS n, sum(c8::BIGINT) AS s FROM {source} GROUP BY ALL)"
    )
    contenders: Contenders = {
        "tabmill": tabmill(
            "groupby access.log --format access-log --key time:hour,status --agg count,sum:bytes"
        ),
        "duckdb": DuckDB(query),
    }
    return Workload("groupby-log", ("access.log",), same_lines, contenders, Speedup(1))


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
    distinct("distinct", LINEITEM, Speedup(1.5, True)),
    _groupby_few(),
    groupby("groupby-many", LINEITEM, 2, Speedup(2, True)),
    groupby("groupby-huge", LINEITEM, 1, Speedup(1.5, True)),
    _groupby_csv(),
    _groupby_log(),
    _groupby_50m(),
)
