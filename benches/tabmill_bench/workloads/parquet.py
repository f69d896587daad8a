"""A group by over Parquet: against the columnar engines, and against the same table as CSV."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import Contenders, DuckDB, Polars
from ..digests import same_numbers
from ..workload import Speedup, Workload
from .readers import without_header

if TYPE_CHECKING:
    import polars as pl

_FILE = "sales.parquet"
_TWIN = "sales.csv"
_FLAGS = "--key mode --agg count,sum:price"


def _polars() -> pl.LazyFrame:
    import polars as pl

    return pl.scan_parquet(_FILE).group_by("mode").agg(pl.len(), pl.sum("price")).sort("mode")


_ENGINES: Contenders = {
    "tabmill": without_header(f"groupby {_FILE} {_FLAGS}"),
    "duckdb": DuckDB(f"SELECT mode, count(*), sum(price) FROM '{_FILE}' GROUP BY 1 ORDER BY 1"),
    "polars": Polars(_polars),
}
_FORMATS: Contenders = {
    "tabmill": _ENGINES["tabmill"],
    "tabmill-csv": without_header(f"groupby {_TWIN} {_FLAGS}"),
}

WORKLOADS = (
    Workload("parquet-groupby", (_FILE,), same_numbers(keys=1), _ENGINES),
    Workload(
        "parquet-against-csv",
        (_FILE, _TWIN),
        same_numbers(keys=1),
        _FORMATS,
        Speedup(1, in_less_memory=False),
    ),
)
