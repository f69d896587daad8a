"""Questions per group, and a first look at a file, on the files that users have."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from ..contenders import Contenders, DuckDB, Polars
from ..digests import same_csv_rows, same_lines, same_numbers, sorted_lines
from ..workload import Workload
from .common import tabmill
from .readers import (
    duckdb_csv_text,
    duckdb_log,
    lean_workload,
    polars_csv,
    polars_log,
    without_header,
)

if TYPE_CHECKING:
    import polars as pl

_NUMBERS = ["orderkey", "partkey", "suppkey", "line", "qty", "price", "discount", "tax"]
_OTHERS = ["flag", "status", "ship", "due", "receipt", "how", "mode", "comment"]
_LOG_TIME = "[%d/%b/%Y:%H:%M:%S"
_GAP_S = 30 * 60


def _jsonl_p95() -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        requests = pl.scan_ndjson("events.jsonl").select(pl.col("req").struct.field("path", "ms"))
        return requests.group_by("path").agg(pl.col("ms").quantile(0.95, "equiprobable"))

    query = "SELECT req.path, quantile_disc(req.ms, 0.95) FROM 'events.jsonl' GROUP BY 1 ORDER BY 1"
    contenders: Contenders = {
        "tabmill": tabmill("groupby events.jsonl --key req.path --agg p95:req.ms"),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload("jsonl-p95", "events.jsonl", same_numbers(keys=1), contenders, 2)


def _log_top_per_status() -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        path = pl.col("request").str.splitn(" ", 3).struct[1].alias("path")
        counts = polars_log("site.log").group_by("status", path).len()
        ranked = counts.sort("status", "len", "path", descending=[False, True, False])
        return ranked.group_by("status", maintain_order=True).head(3)

    query = (
        "FROM (SELECT status, split_part(request, ' ', 2) AS path, count(*) AS n"
        f" FROM {duckdb_log('site.log')} GROUP BY 1, 2)"
        " QUALIFY row_number() OVER (PARTITION BY status ORDER BY n DESC, path) <= 3"
    )
    contenders: Contenders = {
        "tabmill": tabmill("frequent site.log --format access-log --key path --per status -k 3"),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload("log-top-per-status", "site.log", same_lines, contenders, 2)


def _same_description(path: Path) -> str:
    """Each engine has its own estimate of the distinct values, and its own spelling of a date."""

    def canonical(text: str) -> str:
        try:
            return f"{float(text):.9g}"
        except ValueError:
            return text.strip('"').removesuffix("T00:00:00Z")

    rows = [line.split("\t") for line in path.read_text().splitlines()]
    exact = [(row[0], row[-6], row[-5], *map(canonical, row[-3:])) for row in rows]
    return f"{len(rows)} columns {hashlib.sha256(repr(exact).encode()).hexdigest():.16}"


def _csv_describe() -> Workload:
    """The peers are told which columns have a mean. DuckDB's own SUMMARIZE would do more."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        def summary(name: str) -> pl.Expr:
            column = pl.col(name)
            mean = column.mean() if name in _NUMBERS else pl.lit(None)
            counts = [column.count(), column.null_count(), column.approx_n_unique()]
            figures = [pl.lit(name), *counts, column.min(), column.max(), mean]
            fields = [each.cast(pl.String).alias(str(at)) for at, each in enumerate(figures)]
            return pl.struct(fields).alias(name)

        row = pl.scan_csv("sales.csv").select(map(summary, _NUMBERS + _OTHERS))
        return row.unpivot().select(pl.col("value").struct.unnest())

    def summary(name: str) -> str:
        mean = f"avg({name})" if name in _NUMBERS else "NULL"
        return (
            f"{{a: '{name}', b: count({name}), c: count(*) - count({name}),"
            f" d: approx_count_distinct({name}), e: min({name})::TEXT, f: max({name})::TEXT,"
            f" g: {mean}}}"
        )

    summaries = ", ".join(map(summary, _NUMBERS + _OTHERS))
    contenders: Contenders = {
        "tabmill": without_header("describe sales.csv"),
        "duckdb": DuckDB(f"SELECT unnest([{summaries}], recursive := true) FROM 'sales.csv'"),
        "polars": Polars(polars),
    }
    return lean_workload("csv-describe", "sales.csv", _same_description, contenders, 1.5)


def _csv_running_sum() -> Workload:
    """Whole rows go through the window. No two tie, so all engines add them in one order."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        sales = polars_csv("sales.csv", orderkey="Int64", line="Int32", qty="Int32")
        ordered = sales.sort("suppkey", "ship", "orderkey", "line")
        return ordered.with_columns(total=pl.col("qty").cum_sum().over("suppkey"))

    order = "ship, orderkey::BIGINT, line::INT"
    query = (
        f"SELECT *, sum(qty::INT) OVER (PARTITION BY suppkey ORDER BY {order}"
        f" ROWS UNBOUNDED PRECEDING) AS total FROM {duckdb_csv_text('sales.csv')}"
        f" ORDER BY suppkey, {order}"
    )
    arguments = "--per suppkey --by ship,orderkey:num,line:num --add total=cumsum:qty"
    contenders: Contenders = {
        "tabmill": tabmill(f"window sales.csv {arguments} --to csv"),
        "duckdb": DuckDB(query, options="FORMAT csv, HEADER"),
        "polars": Polars(polars, to="csv"),
    }
    digest = same_csv_rows(ordered_by="total")
    return lean_workload("csv-running-sum", "sales.csv", digest, contenders, 1.5)


def _log_visits(name: str, steps: str) -> Workload:
    """A visit starts with each request that follows none from its address within half an hour."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        time = pl.col("time").str.to_datetime(_LOG_TIME).dt.epoch("s")
        requests = polars_log("site.log").select("ip", time).sort("ip", "time")
        goes_on = (pl.col("ip") == pl.col("ip").shift()) & (pl.col("time").diff() <= _GAP_S)
        return requests.select(pl.len() - goes_on.sum())

    times = f"SELECT ip, epoch(strptime(time, '{_LOG_TIME}')) AS t FROM {duckdb_log('site.log')}"
    gaps = f"SELECT t - lag(t) OVER (PARTITION BY ip ORDER BY t) AS gap FROM ({times})"
    arguments = f"window site.log --format access-log --per ip --by time {steps}"
    contenders: Contenders = {
        "tabmill": tabmill(arguments),
        "duckdb": DuckDB(f"SELECT count(*) FROM ({gaps}) WHERE gap IS NULL OR gap > {_GAP_S}"),
        "polars": Polars(polars),
    }
    return lean_workload(name, "site.log", sorted_lines, contenders, 1.5)


WORKLOADS = (
    _jsonl_p95(),
    _log_top_per_status(),
    _csv_describe(),
    _csv_running_sum(),
    _log_visits(
        "log-visits",
        f"--add gap=delta:time --then groupby --where 'gap is null or gap > {_GAP_S}'",
    ),
    _log_visits(
        "log-visits-by-session",
        "--add visit=session:30m --then groupby --key ip --agg visits=max:visit"
        " --then groupby --agg sum:visits",
    ),
)
