"""How the contenders read CSV and logs, for the families that use those files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import Contenders, Shell
from ..digests import Digest
from ..workload import Speedup, Workload
from .common import tabmill

if TYPE_CHECKING:
    import polars as pl

_LOG_NAMES = ["ip", "id", "who", "time", "zone", "request", "status", "bytes", "referer", "agent"]


def lean_workload(
    name: str, file: str, digest: Digest, contenders: Contenders, goal: float
) -> Workload:
    return Workload(name, (file,), digest, contenders, Speedup(goal))


def without_header(arguments: str) -> Shell:
    return Shell(tabmill(arguments).script.replace(">", "| tail -n +2 >"))


def polars_csv(file: str, **types: str) -> pl.LazyFrame:
    import polars as pl

    kinds = {name: getattr(pl, kind) for name, kind in types.items()}
    return pl.scan_csv(file, infer_schema=False, schema_overrides=kinds)


def duckdb_csv_text(file: str) -> str:
    return f"read_csv('{file}', all_varchar=true)"


def polars_log(file: str) -> pl.LazyFrame:
    """As fields between spaces, which is far faster than a regex."""
    import polars as pl

    schema = {name: pl.Int64() if name == "bytes" else pl.String() for name in _LOG_NAMES}
    return pl.scan_csv(file, separator=" ", has_header=False, schema=schema)


def duckdb_log(file: str) -> str:
    columns = dict.fromkeys(_LOG_NAMES, "VARCHAR") | {"bytes": "BIGINT"}
    form = "delim=' ', quote='\"', header=false, auto_detect=false"
    return f"read_csv('{file}', columns={columns}, {form})"
