"""Workloads that check how time and memory grow: with the input, its groups and its files."""

import re
from collections import deque
from pathlib import Path

from ..contenders import Contenders, Shell
from ..digests import same_lines
from ..settings import THREADS
from ..workload import Growth, MemoryLimit, Scaling, Workload
from .common import tabmill
from .streaming import streaming

_BUDGET_MIB = 128

_JOIN = "--left {lineitem.tsv} --right {orders.tsv} --on 1"
_CALLS = {
    "wordcount": "wordcount {text.txt}",
    "index": "index {text.txt}",
    "filter": "filter {lineitem.tsv} --where '5 > 25' --select 1,6",
    "distinct": "distinct {zipf.txt}",
    "groupby": "groupby {lineitem.tsv} --key 1 --agg count,sum:6",
    "sort": "sort {records.tsv}",
    "topk": "topk {lineitem.tsv} --by 6 -k 100",
    "quantile": "quantile {lineitem.tsv} --by 6 --at 0.5,0.99",
    "frequent": "frequent {zipf.txt} -k 100",
    "frequent-approx": "frequent-approx {zipf.txt} -k 100",
    "bloom": "bloom {zipf.txt}",
    "join-replicated": "join-replicated --left {lineitem.tsv} --right supplier.tsv --on 3=1",
    "join-repartition": f"join-repartition {_JOIN}",
    "join-semi": f"join-semi {_JOIN} --right-where '3 = P'",
    "join-bloom": f"join-bloom {_JOIN} --right-where '3 = P'",
    "sample": "sample {lineitem.tsv} -n 1000",
    "window": "window {lineitem.tsv} --per 2 --by 6:num --add row-number",
    "describe": "describe {lineitem.tsv}",
    "intersect": "intersect --left {zipf.txt} --right {zipf.txt}",
    "tfidf": "tfidf {text.txt}",
    "pairs": "pairs {lineitem.tsv} --basket 1 --item 15",
    "components": "components {graph.tsv}",
}

# From 5 to 50 million rows, in so little memory that a merge has many runs.
_SMALL_MIB = 64
_CALLS_IN_LITTLE_MEMORY = {
    "sort": "sort {50m-rows.tsv}",
    "join": "join --left {50m-rows.tsv} --right {50m-rows.tsv} --on 1",
}


def _has_rows(path: Path) -> str:
    """The two inputs differ, and so do their answers."""
    return "some rows" if path.stat().st_size else "nothing"


def _growth(name: str, call: str, mib: int) -> Workload:
    files = re.findall(r"{(.*?)}", call)
    contenders: Contenders = {
        contender: tabmill(re.sub(r"{(.*?)}", rf"{prefix}\1", f"{call} --memory {mib}M"))
        for contender, prefix in (("tabmill", ""), ("a-tenth", "tenth-"))
    }
    inputs = ("supplier.tsv", *files, *(f"tenth-{file}" for file in files))
    goal = Growth(12, mib)
    return Workload(
        f"x10-{name}", inputs, _has_rows, contenders, goal, expected=lambda: "some rows"
    )


def _many_reducers() -> Workload:
    """Each line is one word, so the two patterns have the same keys to shuffle."""
    flags = f"tenth-zipf.txt --reducers 500 --memory {_BUDGET_MIB}M"
    contenders: Contenders = {
        "tabmill": tabmill(f"wordcount {flags}"),
        "distinct": tabmill(f"distinct {flags}"),
    }
    inputs = ("tenth-zipf.txt",)
    return Workload("500-reducers", inputs, _count_rows, contenders, Growth(1.2, _BUDGET_MIB))


def _count_rows(path: Path) -> str:
    return f"{len(path.read_bytes().splitlines())} rows"


# For each call, what it gives on one group of 50 million rows and on 10 million groups of one row:
# the number of rows, and the last of them where that is certain.
_PER_GROUP = {
    "percentiles": (
        "groupby {} --key 1 --agg median:2,p99:2,mode:2:num",
        "1 hot 24999999.5 49499999 0",
        "10000000 9999999 9999999 9999999 9999999",
    ),
    "topk": ("topk {} --per 1 --by 2 -k 3", "3 hot 49999997", "10000000 9999999 9999999"),
    "frequent": (
        "frequent {} --per 1 --key 2:num -k 3",
        "3 hot 2 1",
        "10000000 9999999 9999999 1",
    ),
    "window": (
        "window {} --per 1 --by 2:num --add row-number,lead:2,share:2",
        "50000000 hot 49999999 50000000  0.00000004",
        "10000000 9999999 9999999 1  1",
    ),
    "sample": ("sample {} --per 1 -n 1000 --then groupby", "1 1000", "1 10000000"),
    "describe": (
        "describe {} --then filter --select values,max",
        "2 50000000 49999999",
        "2 10000000 9999999",
    ),
}


def _count_and_last_row(path: Path) -> str:
    with path.open() as file:
        [(count, row)] = deque(enumerate(file, 1), maxlen=1)
    return f"{count} {row.rstrip()}".replace("\t", " ")


def _extreme(name: str, call: str, file: str, answer: str) -> Workload:
    contenders: Contenders = {"tabmill": tabmill(f"{call.format(file)} --memory {_BUDGET_MIB}M")}
    goal = MemoryLimit(_BUDGET_MIB)
    name = f"{file.removesuffix('.tsv')}-{name}"
    return Workload(name, (file,), _count_and_last_row, contenders, goal, expected=lambda: answer)


def _many_files(name: str, ours: Shell) -> Workload:
    contenders: Contenders = {
        "tabmill": Shell(f"ulimit -n 256; {ours.script}"),
        "xargs": Shell(f'find many-files -type f | xargs -n1 -P{THREADS} cat | cat > "$OUT"'),
    }
    return Workload(name, ("many-files",), same_lines, contenders, Scaling(3, 256))


WORKLOADS = (
    *(_growth(name, call, _BUDGET_MIB) for name, call in _CALLS.items()),
    *(
        _growth(f"{name}-{_SMALL_MIB}mb", call, _SMALL_MIB)
        for name, call in _CALLS_IN_LITTLE_MEMORY.items()
    ),
    _many_reducers(),
    *(
        _extreme(name, call, file, answer)
        for name, (call, *answers) in _PER_GROUP.items()
        for file, answer in zip(("one-group.tsv", "many-groups.tsv"), answers, strict=True)
    ),
    _many_files("many-files", tabmill("filter many-files")),
    _many_files("many-tasks", streaming("-input many-files -mapper cat -reducer cat")),
)
