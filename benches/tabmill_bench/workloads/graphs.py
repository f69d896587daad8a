"""The patterns over graphs, each in three workloads: against the fastest libraries, against DuckDB
and NetworkX, and alone in little memory.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..contenders import Contenders, DuckDB, Library
from ..digests import Digest, same_bytes
from ..graph_data import EDGES, HUB, WEIGHTED_EDGES
from ..sources import Source
from ..workload import MemoryLimit, Speedup, Workload
from . import graph_peers as peers
from .common import tabmill

_SMALL_MIB = 64

_EDGES = Source(EDGES, "e", 2, e1="int", e2="int").duckdb
_WEIGHTED_EDGES = Source(WEIGHTED_EDGES, "e", 3, e1="int", e2="int", e3="int").duckdb

_PAGERANK = f"""
WITH RECURSIVE
edges AS MATERIALIZED (SELECT DISTINCT e1, e2 FROM {_EDGES}),
nodes AS MATERIALIZED (
  SELECT node, sum(is_source) AS degree, count(*) OVER () AS total
  FROM (SELECT e1 AS node, 1 AS is_source FROM edges UNION ALL SELECT e2, 0 FROM edges)
  GROUP BY node),
ranks(node, degree, total, rank, change) USING KEY (node) AS (
  SELECT node, degree, total, 1 / total, 1::DOUBLE FROM nodes
  UNION ALL
  SELECT node, degree, total, new_rank, abs(new_rank - rank) FROM (
    SELECT node, degree, total, rank,
      {peers.DAMPING} * coalesce(inflow, 0) + (1 - {peers.DAMPING} + {peers.DAMPING}
        * (SELECT coalesce(sum(rank), 0) FROM ranks WHERE degree = 0)) / total AS new_rank
    FROM ranks LEFT JOIN (
      SELECT e2, sum(rank / degree) AS inflow FROM ranks JOIN edges ON node = e1 GROUP BY e2
    ) ON node = e2
    WHERE (SELECT sum(change) FROM ranks) > {peers.LEAST_CHANGE}))
SELECT node, rank FROM ranks ORDER BY rank DESC, node"""

# In each of these two, a step follows only the edges of the nodes that the step before has changed.
_COMPONENTS = f"""
WITH RECURSIVE
edges AS MATERIALIZED (SELECT unnest([e1, e2]) AS one, unnest([e2, e1]) AS other FROM {_EDGES}),
labels(node, label) USING KEY (node) AS (
  SELECT one, least(one, min(other)) FROM edges GROUP BY one
  UNION ALL
  SELECT other, offered FROM (
    SELECT other, min(label) AS offered FROM labels JOIN edges ON node = one GROUP BY other
  ) JOIN recurring.labels AS known ON known.node = other WHERE offered < known.label)
FROM labels ORDER BY node"""

_PATHS = """
WITH RECURSIVE
edges AS MATERIALIZED (FROM {edges}),
reached(node, distance) USING KEY (node) AS (
  SELECT {hub}, 0
  UNION ALL
  SELECT e2, offered FROM (
    SELECT e2, min(distance + {weight}) AS offered FROM reached JOIN edges ON node = e1 GROUP BY e2
  ) LEFT JOIN recurring.reached AS known ON known.node = e2
  WHERE known.distance IS NULL OR offered < known.distance)
FROM reached ORDER BY node"""


def _same_ranks(path: Path) -> str:
    """As many nodes, and the same 50 first with the same ranks to four places. Each contender stops
    at its own distance from the limit."""
    lines = path.read_text().splitlines()
    first = [(node, f"{float(rank):.4f}") for node, rank in map(str.split, lines[:50])]
    return f"{len(lines)} rows {hashlib.sha256(repr(first).encode()).hexdigest():.16}"


Query = Callable[[str], object]


def _workloads(
    name: str, call: str, digest: Digest, sql: str, *, scipy: Query, igraph: Query, networkx: Query
) -> tuple[Workload, ...]:
    inputs = (call.split()[1],)
    libraries: Contenders = {
        "tabmill": tabmill(call),
        "scipy": Library(("polars", "scipy.sparse.csgraph"), scipy),
        "igraph": Library(("polars", "numpy", "igraph"), igraph),
    }
    general_tools: Contenders = {
        "tabmill": tabmill(call),
        "duckdb": DuckDB(sql),
        "networkx": Library(("polars", "scipy.sparse", "networkx"), networkx),
    }
    budgets: Contenders = {
        "tabmill": tabmill(f"{call} --memory {_SMALL_MIB}M"),
        "in-memory": tabmill(call),
    }
    return (
        Workload(name, inputs, digest, libraries, Speedup(1)),
        Workload(f"{name}-general", inputs, digest, general_tools, Speedup(5)),
        Workload(f"{name}-{_SMALL_MIB}mb", inputs, same_bytes, budgets, MemoryLimit(_SMALL_MIB)),
    )


def _paths(name: str, file: str, flags: str, sql: str) -> tuple[Workload, ...]:
    return _workloads(
        name,
        f"paths {file} --from {HUB} {flags}",
        same_bytes,
        sql,
        scipy=partial(peers.scipy_paths, file),
        igraph=partial(peers.igraph_paths, file),
        networkx=partial(peers.networkx_paths, file),
    )


WORKLOADS = (
    *_workloads(
        "pagerank",
        f"pagerank {EDGES}",
        _same_ranks,
        _PAGERANK,
        scipy=peers.scipy_pagerank,
        igraph=peers.igraph_pagerank,
        networkx=peers.networkx_pagerank,
    ),
    *_workloads(
        "components",
        f"components {EDGES}",
        same_bytes,
        _COMPONENTS,
        scipy=peers.scipy_components,
        igraph=peers.igraph_components,
        networkx=peers.networkx_components,
    ),
    *_paths("paths", EDGES, "", _PATHS.format(edges=_EDGES, hub=HUB, weight=1)),
    *_paths(
        "distances",
        WEIGHTED_EDGES,
        "--weight 3",
        _PATHS.format(edges=_WEIGHTED_EDGES, hub=HUB, weight="e3"),
    ),
)
