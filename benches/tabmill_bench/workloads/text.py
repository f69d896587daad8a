"""Workloads on words: counting them and indexing them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import distinct_words
from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_lines, sorted_lines
from ..sources import Source
from ..workload import Goal, MemoryLimit, Speedup, TimeLimit, Workload
from .common import AWK, halves, tabmill

if TYPE_CHECKING:
    import polars as pl


def _words(source: Source, path_column: str | None = None) -> pl.LazyFrame:
    import polars as pl

    words = source.polars(path_column).with_columns(pl.col("t1").str.split(" ")).explode("t1")
    return words.filter(pl.col("t1") != "")


def _wordcount(name: str, file: str, goal: Goal | None = None) -> Workload:
    text = Source(file, "t", 1)
    contenders: Contenders = {
        "tabmill": tabmill(f"wordcount {file}"),
        "duckdb": DuckDB(
            "SELECT w, count(*) FROM (SELECT unnest(string_split(t1, ' ')) AS w"
            f" FROM {text.duckdb}) WHERE w <> '' GROUP BY w"
        ),
        "chdb": ClickHouse(
            f"SELECT arrayJoin(splitByWhitespace(t1)) AS w, count() FROM {text.chdb} GROUP BY w"
        ),
        "polars": Polars(lambda: _words(text).group_by("t1").len()),
        "gnu": halves(
            file,
            "mawk '{for (i = 1; i <= NF; i++) n[$i]++} END {for (k in n) print k \"\\t\" n[k]}'",
            f"{AWK} '{{n[$1] += $2}} END {{for (k in n) print k, n[k]}}'",
        ),
    }
    return Workload(name, (file,), same_lines, contenders, goal)


def _wordcount_50m_words() -> Workload:
    """Far more distinct words than the memory budget can hold."""
    budget_mib = 256
    return Workload(
        "wordcount-50m-words",
        ("50m-words.txt",),
        distinct_words.digest,
        {"tabmill": tabmill(f"wordcount 50m-words.txt --memory {budget_mib}M")},
        MemoryLimit(budget_mib),
        expected=distinct_words.expected_digest,
    )


def _one_line() -> Workload:
    """The fixed cost of a run, with default options. It includes starting bash."""
    return Workload(
        "one-line",
        ("one-line.txt",),
        sorted_lines,
        {"tabmill": Shell('tabmill run wordcount one-line.txt > "$OUT"')},
        TimeLimit(0.05),
        expected=lambda: "be=2, not=1, or=1, to=2",
        sample_memory=False,
    )


def _index() -> Workload:
    """word<TAB>000.txt,017.txt,..."""
    docs = Source("*.txt", "t", 1)

    def polars() -> pl.LazyFrame:
        import polars as pl

        files = _words(docs, "f").unique().group_by("t1").agg("f")
        return files.with_columns(pl.col("f").list.sort().list.join(","))

    contenders: Contenders = {
        "tabmill": tabmill("index ."),
        "duckdb": DuckDB(
            "SELECT w, array_to_string(list_sort(list(f)), ',') FROM (SELECT DISTINCT w, f FROM"
            f" (SELECT unnest(string_split(t1, ' ')) AS w, filename AS f FROM {docs.duckdb})"
            " WHERE w <> '') GROUP BY w"
        ),
        "chdb": ClickHouse(
            "SELECT arrayJoin(splitByWhitespace(t1)) AS w,"
            " arrayStringConcat(arraySort(arrayDistinct(groupArray(_file))), ',')"
            f" FROM {docs.chdb} GROUP BY w"
        ),
        "polars": Polars(polars),
        "gnu": Shell(
            "mawk '{for (i = 1; i <= NF; i++) if (last[$i] != FILENAME)"
            ' {last[$i] = FILENAME; files[$i] = files[$i] "," FILENAME}}'
            ' END {for (w in files) print w "\\t" substr(files[w], 2)}\' *.txt > "$OUT"'
        ),
    }
    return Workload("index", ("docs",), same_lines, contenders, Speedup(2), folder="docs")


WORKLOADS = (
    _wordcount("wordcount", "text.txt", Speedup(3)),
    _wordcount("wordcount-40mb", "small.txt"),
    _wordcount_50m_words(),
    _one_line(),
    _index(),
)
