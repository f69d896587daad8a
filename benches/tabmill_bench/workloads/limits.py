"""Workloads that check how time and memory grow: with the input, and with the number of files."""

import re
from pathlib import Path

from ..contenders import Contenders, Shell
from ..digests import same_lines
from ..settings import THREADS
from ..workload import Scaling, Workload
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
}


def _has_rows(path: Path) -> str:
    """The two inputs differ, and so do their answers."""
    return "some rows" if path.stat().st_size else "nothing"


def _scaling(name: str, call: str) -> Workload:
    files = re.findall(r"{(.*?)}", call)
    contenders: Contenders = {
        contender: tabmill(re.sub(r"{(.*?)}", rf"{prefix}\1", f"{call} --memory {_BUDGET_MIB}M"))
        for contender, prefix in (("tabmill", ""), ("a-tenth", "tenth-"))
    }
    inputs = ("supplier.tsv", *files, *(f"tenth-{file}" for file in files))
    goal = Scaling(12, _BUDGET_MIB)
    return Workload(
        f"x10-{name}", inputs, _has_rows, contenders, goal, expected=lambda: "some rows"
    )


def _many_files(name: str, ours: Shell) -> Workload:
    contenders: Contenders = {
        "tabmill": Shell(f"ulimit -n 256; {ours.script}"),
        "xargs": Shell(f'find many-files -type f | xargs -n1 -P{THREADS} cat | cat > "$OUT"'),
    }
    return Workload(name, ("many-files",), same_lines, contenders, Scaling(3, 256))


WORKLOADS = (
    *(_scaling(name, call) for name, call in _CALLS.items()),
    _many_files("many-files", tabmill("filter many-files")),
    _many_files("many-tasks", streaming("-input many-files -mapper cat -reducer cat")),
)
