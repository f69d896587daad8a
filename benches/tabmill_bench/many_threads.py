"""Adds to a workload the runs on many threads, which show whether work grows with the cores.

Only their CPU time is used, so they need no more cores than the other runs.
"""

from dataclasses import replace

from .contenders import Contender, DuckDB, Shell
from .settings import MANY_THREADS, MEMORY_FOR_MANY_THREADS, THREADS
from .workload import Speedup, Workload

SUFFIX = f"-j{MANY_THREADS}"


def is_on_many_threads(name: str) -> bool:
    return name.endswith(SUFFIX)


def _ours(contender: Contender) -> Contender:
    assert isinstance(contender, Shell)
    flags = f"-j {MANY_THREADS}"
    if "--memory" not in contender.script:
        flags += f" --memory {MEMORY_FOR_MANY_THREADS}"
    return Shell(contender.script.replace(f"-j {THREADS}", flags))


def with_many_threads(workload: Workload) -> Workload:
    """Where there is a ratio to reach, we and each query of DuckDB get a second contender."""
    if not isinstance(workload.goal, Speedup):
        return workload
    added = {workload.ours + SUFFIX: _ours(workload.contenders[workload.ours])}
    for name, contender in workload.contenders.items():
        # A query that is held to one thread would run out of memory on more.
        if isinstance(contender, DuckDB) and contender.threads == THREADS:
            added[name + SUFFIX] = replace(contender, threads=MANY_THREADS)
    return replace(workload, contenders=workload.contenders | added)
