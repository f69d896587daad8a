"""Workloads that group TPC-H's lineitem table by a key."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import ClickHouse, Contenders, Polars
from ..digests import same_lines, same_numbers
from ..workload import Workload
from .common import AWK, LINEITEM, SORT, halves, sql

if TYPE_CHECKING:
    import polars as pl


def _lineitem_sql(template: str, last: int) -> Contenders:
    """The SQL peers for a query on no column of lineitem after `last`."""
    by_hand = ClickHouse(template.format(t=LINEITEM.chdb_lines(last)))
    return {**sql(template, t=LINEITEM), "chdb-lines": by_hand}


def _distinct() -> Workload:
    contenders: Contenders = {
        **_lineitem_sql("SELECT DISTINCT l1 FROM {t}", last=1),
        "polars": Polars(lambda: LINEITEM.polars().select("l1").unique()),
        "gnu": halves("lineitem.tsv", "cut -f1 | uniq", f"{SORT} -u"),
    }
    return Workload("distinct", ("lineitem.tsv",), same_lines, contenders)


def _groupby_few() -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        groups = LINEITEM.polars().group_by("l9", "l10")
        return groups.agg(pl.len(), pl.sum("l5"), pl.sum("l6"), pl.mean("l7"))

    query = "SELECT l9, l10, count(*), sum(l5), sum(l6), avg(l7) FROM {t} GROUP BY l9, l10"
    contenders: Contenders = {
        **_lineitem_sql(query, last=10),
        "polars": Polars(polars),
        "gnu": halves(
            "lineitem.tsv",
            f"{AWK} '{{k = $9 OFS $10; n[k]++; a[k] += $5; b[k] += $6; c[k] += $7}}"
            " END {for (k in n) print k, n[k], a[k], b[k], c[k]}'",
            f"{AWK} '{{k = $1 OFS $2; n[k] += $3; a[k] += $4; b[k] += $5; c[k] += $6}}"
            " END {for (k in n) print k, n[k], a[k], b[k], c[k] / n[k]}'",
        ),
    }
    return Workload("groupby-few", ("lineitem.tsv",), same_numbers(keys=2), contenders)


def _groupby(name: str, key: int) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        return LINEITEM.polars().group_by(f"l{key}").agg(pl.len(), pl.sum("l6"))

    end = "END {for (k in n) print k, n[k], s[k]}"
    contenders: Contenders = {
        **_lineitem_sql(f"SELECT l{key}, count(*), sum(l6) FROM {{t}} GROUP BY l{key}", last=6),
        "polars": Polars(polars),
        "gnu": halves(
            "lineitem.tsv",
            f"{AWK} '{{n[${key}]++; s[${key}] += $6}} {end}'",
            f"{AWK} '{{n[$1] += $2; s[$1] += $3}} {end}'",
        ),
    }
    return Workload(name, ("lineitem.tsv",), same_numbers(keys=1), contenders)


WORKLOADS = (
    _distinct(),
    _groupby_few(),
    _groupby("groupby-many", key=2),
    _groupby("groupby-huge", key=1),
)
