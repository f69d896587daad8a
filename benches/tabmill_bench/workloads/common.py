"""The pieces from which several families build their contenders."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import ClickHouse, Contenders, DuckDB, Shell
from ..settings import THREADS
from ..sources import Source

if TYPE_CHECKING:
    import polars as pl

AWK = "mawk -F'\\t' -v OFS='\\t' -v OFMT=%.15g -v CONVFMT=%.15g"
SORT = f"sort -S 4G --parallel={THREADS}"
LINEITEM = Source("lineitem.tsv", "l", 16, l1="int", l2="int", l5="int", l6="float", l7="float")


def tabmill(arguments: str) -> Shell:
    """`tabmill run` with these arguments, on as many cores as the peers get."""
    return Shell(f'tabmill run {arguments} -j {THREADS} > "$OUT"')


def sql(template: str, **sources: Source) -> Contenders:
    """The two SQL peers, for a query that reads the same in both dialects."""
    settings = tuple(setting for source in sources.values() for setting in source.chdb_settings)
    return {
        "duckdb": DuckDB(template.format(**{k: s.duckdb for k, s in sources.items()})),
        "chdb": ClickHouse(template.format(**{k: s.chdb for k, s in sources.items()}), settings),
    }


def halves(file: str, each: str, merge: str = "cat") -> Shell:
    """Run `each` on both halves of a file at once, then `merge` on the two results."""
    return Shell(
        f'for i in 1 2; do split -n l/$i/2 {file} | {each} > "$TMPDIR/half$i" & done; wait;'
        f' cat "$TMPDIR"/half[12] | {merge} > "$OUT"'
    )


def polars_field(line: str, n: int) -> pl.Expr:
    """Field `n`, counted from 1, of the column `line`, under the name "key"."""
    import polars as pl

    return pl.col(line).str.splitn("\t", n + 1).struct[n - 1].alias("key")
