"""The files that users have: CSV with a header, JSON Lines, access logs, gzip and stdin.

The peers parse only the columns in use, and pass the others on as text, which favours them. Each
twin runs the query of a main workload on a file that lacks whatever made that one easy.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..contenders import ClickHouse, Contenders, DuckDB, Polars, Shell
from ..digests import same_csv_rows, same_json_rows, same_lines, same_numbers
from ..workload import Speedup, Workload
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

_TO_CSV = "FORMAT csv, HEADER"
_HOUR = "%Y-%m-%dT%H:00:00Z"


def _csv_groupby(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        groups = polars_csv(file, price="Float64").group_by("mode")
        return groups.agg(pl.len(), pl.sum("price")).sort("mode")

    contenders: Contenders = {
        "tabmill": without_header(f"groupby {file} --key mode --agg count,sum:price"),
        "duckdb": DuckDB(f"SELECT mode, count(*), sum(price) FROM '{file}' GROUP BY 1 ORDER BY 1"),
        "polars": Polars(polars),
    }
    return lean_workload(name, file, same_numbers(keys=1), contenders, goal)


def _csv_count_distinct(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        return polars_csv(file).group_by("mode").agg(pl.col("partkey").n_unique()).sort("mode")

    query = f"SELECT mode, count(DISTINCT partkey) FROM '{file}' GROUP BY 1 ORDER BY 1"
    contenders: Contenders = {
        "tabmill": without_header(f"groupby {file} --key mode --agg count-distinct:partkey"),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload(name, file, same_lines, contenders, goal)


def _csv_filter(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        return polars_csv(file, qty="Int32").filter(pl.col("qty") > 10)

    contenders: Contenders = {
        "tabmill": tabmill(f"filter {file} --where 'qty > 10' --to csv"),
        "duckdb": DuckDB(f"FROM {duckdb_csv_text(file)} WHERE qty::INT > 10", options=_TO_CSV),
        "polars": Polars(polars, to="csv"),
    }
    return lean_workload(name, file, same_csv_rows(), contenders, goal)


def _csv_sort(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        return polars_csv(file).sort(pl.col("price").cast(pl.Float64))

    contenders: Contenders = {
        "tabmill": tabmill(f"sort {file} --by price:num --to csv"),
        "duckdb": DuckDB(f"FROM {duckdb_csv_text(file)} ORDER BY price::DOUBLE", options=_TO_CSV),
        "polars": Polars(polars, to="csv"),
    }
    return lean_workload(name, file, same_csv_rows(ordered_by="price"), contenders, goal)


def _csv_to_jsonl(name: str, file: str, goal: float) -> Workload:
    contenders: Contenders = {
        "tabmill": tabmill(f"filter {file} --to jsonl"),
        "duckdb": DuckDB(f"FROM {duckdb_csv_text(file)}", options="FORMAT json"),
        "polars": Polars(lambda: polars_csv(file), to="jsonl"),
    }
    return lean_workload(name, file, same_json_rows, contenders, goal)


def _jsonl_groupby(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        requests = pl.scan_ndjson(file).select(pl.col("req").struct.field("status", "ms"))
        return requests.group_by("status").agg(pl.len(), pl.mean("ms")).sort("status")

    query = f"SELECT req.status, count(*), avg(req.ms) FROM '{file}' GROUP BY 1 ORDER BY 1"
    contenders: Contenders = {
        "tabmill": tabmill(f"groupby {file} --key req.status --agg count,avg:req.ms"),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload(name, file, same_numbers(keys=1), contenders, goal)


def _jsonl_hourly(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        hour = pl.col("ts").str.slice(0, 13) + ":00:00Z"
        return pl.scan_ndjson(file).group_by(hour, "level").len().sort("ts")

    hours = (
        "SELECT date_trunc('hour', ts::TIMESTAMP) AS h, level, count(*) AS n"
        f" FROM '{file}' GROUP BY 1, 2"
    )
    contenders: Contenders = {
        "tabmill": tabmill(f"groupby {file} --key ts:hour,level"),
        "duckdb": DuckDB(f"SELECT strftime(h, '{_HOUR}'), level, n FROM ({hours}) ORDER BY 1, 2"),
        "polars": Polars(polars),
    }
    return lean_workload(name, file, same_lines, contenders, goal)


def _log_top_ips(name: str, file: str, goal: float) -> Workload:
    def polars() -> pl.LazyFrame:
        counts = polars_log(file).group_by("ip").len()
        return counts.sort("len", "ip", descending=[True, False]).head(10)

    query = "SELECT {} AS a, count(*) AS n FROM {} GROUP BY a ORDER BY n DESC, a LIMIT 10"
    first_word = "splitByChar(' ', line, 1)[1]"
    contenders: Contenders = {
        "tabmill": tabmill(f"frequent {file} --format access-log --key ip"),
        "duckdb": DuckDB(query.format("ip", duckdb_log(file))),
        "chdb-lines": ClickHouse(query.format(first_word, f"file('{file}', LineAsString)")),
        "polars": Polars(polars),
    }
    return lean_workload(name, file, same_lines, contenders, goal)


def _log_hourly(name: str, file: str, goal: float) -> Workload:
    """The peers group by the text of the hour, and read only each group's as a time."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        groups = polars_log(file).group_by(pl.col("time").str.slice(1, 14), "status")
        hour = (pl.col("time") + ":00").str.to_datetime("%d/%b/%Y:%H:%M").dt.strftime(_HOUR)
        return groups.agg(pl.len(), pl.sum("bytes")).with_columns(hour).sort("time", "status")

    hours = (
        "SELECT time[2:15] AS h, status, count(*) AS n, sum(bytes) AS b"
        f" FROM {duckdb_log(file)} GROUP BY 1, 2"
    )
    query = f"SELECT strftime(strptime(h, '%d/%b/%Y:%H'), '{_HOUR}'), status, n, b FROM ({hours})"
    arguments = "--format access-log --key time:hour,status --agg count,sum:bytes"
    contenders: Contenders = {
        "tabmill": tabmill(f"groupby {file} {arguments}"),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload(name, file, same_lines, contenders, goal)


def _log_routes() -> Workload:
    def polars() -> pl.LazyFrame:
        import polars as pl

        before_query = pl.col("request").str.splitn("?", 2).struct[0]
        route = before_query.str.splitn(" ", 2).struct[1].alias("route")
        return polars_log("site.log").group_by(route).agg(pl.len(), pl.sum("bytes")).sort("route")

    query = (
        "SELECT split_part(split_part(request, ' ', 2), '?', 1), count(*), sum(bytes)"
        f" FROM {duckdb_log('site.log')} GROUP BY 1 ORDER BY 1"
    )
    route = "--derive \"route = split_part(path, '?', 1)\""
    arguments = f"--format access-log {route} --key route --agg count,sum:bytes"
    contenders: Contenders = {
        "tabmill": tabmill(f"groupby site.log {arguments}"),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload("log-routes", "site.log", same_lines, contenders, 2)


def _csv_pricing() -> Workload:
    """The first query of TPC-H. The peers sum floats, so only the first digits must agree."""
    last_day = "1998-09-02"

    def polars() -> pl.LazyFrame:
        import polars as pl

        numbers = dict.fromkeys(["price", "discount", "tax"], "Float64")
        sales = polars_csv("sales.csv", qty="Int32", **numbers).filter(pl.col("ship") <= last_day)
        net = pl.col("price") * (1 - pl.col("discount"))
        sales = sales.with_columns(net=net, charge=net * (1 + pl.col("tax")))
        sums = pl.sum("qty", "price", "net", "charge")
        means = pl.mean("qty", "price", "discount").name.prefix("avg_")
        return sales.group_by("flag", "status").agg(sums, means, pl.len()).sort("flag", "status")

    query = (
        "SELECT flag, status, sum(qty), sum(price), sum(price * (1 - discount)),"
        " sum(price * (1 - discount) * (1 + tax)), avg(qty), avg(price), avg(discount), count(*)"
        f" FROM 'sales.csv' WHERE ship <= DATE '{last_day}' GROUP BY 1, 2 ORDER BY 1, 2"
    )
    arguments = (
        f"groupby sales.csv --where 'ship <= {last_day}' --derive 'net = price * (1 - discount)'"
        " --derive 'charge = net * (1 + tax)' --key flag,status"
        " --agg sum:qty,sum:price,sum:net,sum:charge,avg:qty,avg:price,avg:discount,count"
    )
    contenders: Contenders = {
        "tabmill": without_header(arguments),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    return lean_workload("csv-pricing", "sales.csv", same_numbers(keys=2), contenders, 2)


def _csv_best_customers(name: str, select: str) -> Workload:
    """A chain of a join, a group by with an expression, and a top k."""

    def polars() -> pl.LazyFrame:
        import polars as pl

        sales = polars_csv("sales.csv", orderkey="Int64", price="Float64", discount="Float64")
        returned = sales.filter(pl.col("flag") == "R")
        joined = returned.join(polars_csv("orders.csv", orderkey="Int64"), on="orderkey")
        totals = joined.group_by("custkey").agg((pl.col("price") * (1 - pl.col("discount"))).sum())
        return totals.sort("price", descending=True).head(20)

    query = (
        "SELECT custkey, sum(price * (1 - discount))"
        " FROM 'sales.csv' JOIN 'orders.csv' USING (orderkey)"
        " WHERE flag = 'R' GROUP BY 1 ORDER BY 2 DESC LIMIT 20"
    )
    arguments = (
        f"join --left sales.csv --right orders.csv --on orderkey --left-where 'flag = R' {select}"
        " --then groupby --derive 'net = price * (1 - discount)' --key custkey"
        " --agg revenue=sum:net --then topk --by revenue -k 20"
    )
    contenders: Contenders = {
        "tabmill": without_header(arguments),
        "duckdb": DuckDB(query),
        "polars": Polars(polars),
    }
    files = ("sales.csv", "orders.csv")
    # The exact sums have up to 11 digits. At fewer, a sum of floats could be rounded the other way.
    return Workload(name, files, same_numbers(keys=1, digits=12), contenders, Speedup(1.5))


def _log_stdin() -> Workload:
    """Against the mapper and the reducer in a bare pipe, which stage nothing."""
    flags = "--format access-log --key status"
    pipe = f'mr-groupby map {flags} | sort | mr-groupby reduce {flags} > "$OUT"'
    contenders: Contenders = {
        "tabmill": Shell(f"zcat site.log.gz | {tabmill(f'groupby - {flags}').script}"),
        "bare-pipe": Shell(f"zcat site.log.gz | {pipe}"),
    }
    return Workload(
        "log-stdin", ("site.log.gz",), same_lines, contenders, Speedup(0.9, in_less_memory=False)
    )


MAIN = (
    _csv_groupby("csv-groupby", "sales.csv", 2),
    _csv_count_distinct("csv-count-distinct", "sales.csv", 2),
    _csv_filter("csv-filter", "sales.csv", 2.5),
    _csv_sort("csv-sort", "sales.csv", 2.5),
    _csv_to_jsonl("csv-to-jsonl", "sales.csv", 2),
    _jsonl_groupby("jsonl-groupby", "events.jsonl", 2),
    _jsonl_hourly("jsonl-hourly", "events.jsonl", 2),
    _log_top_ips("log-top-ips", "site.log", 2),
    _log_hourly("log-hourly", "site.log", 2),
    _log_top_ips("log-gzip", "site.log.gz", 1.1),
)

WORKLOADS = (
    *MAIN,
    _log_routes(),
    _csv_pricing(),
    _csv_best_customers("csv-best-customers", "--select custkey,price,discount"),
    _csv_best_customers("csv-best-customers-untuned", ""),
    _csv_groupby("quoted-groupby", "quoted-sales.csv", 1.2),
    _csv_filter("quoted-filter", "quoted-sales.csv", 1.2),
    _csv_groupby("multiline-groupby", "multiline-sales.csv", 1.2),
    _csv_filter("multiline-filter", "multiline-sales.csv", 1.2),
    _csv_sort("multiline-sort", "multiline-sales.csv", 1.2),
    _csv_groupby("foreign-groupby", "foreign-sales.csv", 1.2),
    _csv_to_jsonl("foreign-to-jsonl", "foreign-sales.csv", 1.2),
    _jsonl_groupby("jsonl-shuffled", "shuffled-events.jsonl", 1.2),
    _jsonl_hourly("jsonl-foreign", "foreign-events.jsonl", 1.2),
    _log_hourly("log-foreign", "foreign-site.log", 1.2),
    _log_stdin(),
)
