"""Workloads that sort a whole file."""

from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_bytes
from ..settings import THREADS
from ..sources import Source
from ..workload import Workload
from .common import SORT, sql

_RECORDS = Source("records.tsv", "r", 2)


def _sort_numbers() -> Workload:
    numbers = Source("numbers.txt", "n", 1, n1="int")
    contenders: Contenders = {
        **sql("SELECT n1 FROM {t} ORDER BY n1", t=numbers),
        "polars": Polars(lambda: numbers.polars().sort("n1")),
        "gnu": Shell(f'{SORT} -n numbers.txt > "$OUT"'),
    }
    return Workload("sort-numbers", ("numbers.txt",), same_bytes, contenders)


def _sort_records() -> Workload:
    lines = Source("records.tsv", "r", 1)
    contenders: Contenders = {
        **sql("SELECT * FROM {t} ORDER BY r1", t=_RECORDS),
        "polars": Polars(lambda: _RECORDS.polars().sort("r1")),
        "gnu": Shell(f'{SORT} records.tsv > "$OUT"'),
        "duckdb-lines": DuckDB(f"SELECT r1 FROM {lines.duckdb} ORDER BY r1"),
        "chdb-lines": ClickHouse(f"SELECT r1 FROM {lines.chdb} ORDER BY r1"),
        "polars-lines": Polars(lambda: lines.polars().sort("r1")),
    }
    return Workload("sort-records", ("records.tsv",), same_bytes, contenders)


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
        # On two threads DuckDB runs out of memory; ClickHouse spills but exceeds the budget.
        "duckdb": DuckDB(f"SELECT * FROM {small_buffer} ORDER BY r1", budget_mib, threads=1),
        "chdb": ClickHouse(f"SELECT * FROM {_RECORDS.chdb} ORDER BY r1", spill),
        "gnu": Shell(f'sort -S {budget_mib}M --parallel={THREADS} records.tsv > "$OUT"'),
    }
    return Workload(f"sort-records-{budget_mib}mb", ("records.tsv",), same_bytes, contenders)


WORKLOADS = (_sort_numbers(), _sort_records(), _sort_records_within(128))
