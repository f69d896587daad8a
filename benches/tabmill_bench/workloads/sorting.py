"""Workloads that sort a whole file."""

from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_bytes, sorted_lines
from ..settings import THREADS
from ..sources import Source
from ..workload import MemoryLimit, Speedup, Workload
from .common import SORT, sql, tabmill

_RECORDS = Source("records.tsv", "r", 2)


def sort_numbers(name: str, file: str, goal: Speedup) -> Workload:
    numbers = Source(file, "n", 1, n1="int")
    contenders: Contenders = {
        "tabmill": tabmill(f"sort {file} --by 1:num"),
        **sql("SELECT n1 FROM {t} ORDER BY n1", t=numbers),
        "polars": Polars(lambda: numbers.polars().sort("n1")),
        "gnu": Shell(f'{SORT} -n {file} > "$OUT"'),
    }
    return Workload(name, (file,), same_bytes, contenders, goal)


def sort_records(name: str, file: str, goal: Speedup) -> Workload:
    records, lines = _RECORDS.in_file(file), Source(file, "r", 1)
    contenders: Contenders = {
        "tabmill": tabmill(f"sort {file}"),
        **sql("SELECT * FROM {t} ORDER BY r1", t=records),
        "polars": Polars(lambda: records.polars().sort("r1")),
        "gnu": Shell(f'{SORT} {file} > "$OUT"'),
        "duckdb-lines": DuckDB(f"SELECT r1 FROM {lines.duckdb} ORDER BY r1"),
        "chdb-lines": ClickHouse(f"SELECT r1 FROM {lines.chdb} ORDER BY r1"),
        "polars-lines": Polars(lambda: lines.polars().sort("r1")),
    }
    return Workload(name, (file,), same_bytes, contenders, goal)


def _sort_records_within(budget_mib: int) -> Workload:
    small_buffer = _RECORDS.duckdb.removesuffix(")") + ", buffer_size=1048576, max_line_size=4096)"
    spill = (
        f"max_bytes_before_external_sort = {budget_mib // 4 << 20}",
        "max_bytes_ratio_before_external_sort = 0",
        "max_block_size = 8192",
        "min_insert_block_size_rows = 8192",
        "min_chunk_bytes_for_parallel_parsing = 1048576",
        "prefer_external_sort_block_bytes = 1048576",
    )
    contenders: Contenders = {
        "tabmill": tabmill(f"sort records.tsv --memory {budget_mib}M"),
        # On two threads DuckDB runs out of memory; ClickHouse spills but exceeds the budget.
        "duckdb": DuckDB(f"SELECT * FROM {small_buffer} ORDER BY r1", budget_mib, threads=1),
        "chdb": ClickHouse(f"SELECT * FROM {_RECORDS.chdb} ORDER BY r1", spill),
        "gnu": Shell(f'sort -S {budget_mib}M --parallel={THREADS} records.tsv > "$OUT"'),
    }
    return Workload(
        f"sort-records-{budget_mib}mb", ("records.tsv",), same_bytes, contenders, Speedup(3.5)
    )


def _sort_5gb() -> Workload:
    """Ten times the records. The answer is the number of rows, if they come out in order."""
    count = "mawk 'END {print NR}'"
    script = (
        f'tabmill run sort {"records.tsv " * 10} --memory 256M -j {THREADS} -o "$TMPDIR/out"'
        f' && cat "$TMPDIR"/out/part-* | sort -c && cat "$TMPDIR"/out/part-* | {count} > "$OUT"'
    )
    return Workload(
        "sort-5gb",
        ("records.tsv",),
        sorted_lines,
        {"tabmill": Shell(script)},
        MemoryLimit(256),
        expected=lambda: "50000000",
    )


WORKLOADS = (
    sort_numbers("sort-numbers", "numbers.txt", Speedup(2)),
    sort_records("sort-records", "records.tsv", Speedup(2.5)),
    _sort_records_within(128),
    _sort_5gb(),
)
