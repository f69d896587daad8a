"""The printed report: a row for each contender, then how we did in each workload."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from .measure import Result, wall_order
from .settings import THREADS
from .workload import ONE_TASK, Goal, MemoryLimit, Scaling, Speedup, TimeLimit, Workload
from .workloads import HEADLINES

HEADER = f"{'workload':19} {'contender':14}  wall s   CPU s    MiB runs noise  answer"
BUILDS_HEADER = f"{'workload':20}  this s other s  ratio CPU ratio this MiB other MiB runs noise"


def _number(value: float | None, decimals: int) -> str:
    return "-" if value is None else f"{value:.{decimals}f}"


def _row(result: Result) -> str:
    answer = result.digest if result.checked else f"{result.digest} (nothing to compare with)"
    return (
        f"{result.workload:19} {result.contender:14} {_number(result.wall_s, 3):>7}"
        f" {_number(result.cpu_s, 3):>7} {_number(result.peak_mib, 0):>6}"
        f" {result.runs:4} {result.noise:5.0%}  {result.error or answer}"
    )


def table(results: Sequence[Result]) -> str:
    """One workload's results as rows under HEADER, fastest first."""
    return "\n".join(map(_row, sorted(results, key=wall_order)))


def builds_row(this: Result, other: Result) -> str:
    """One workload under BUILDS_HEADER. A ratio above 1 means that this build is the slower."""
    if this.error or other.error:
        return f"{this.workload:20} this: {this.error or 'ok'}; other: {other.error or 'ok'}"
    cpu_ratio = this.cpu_s / other.cpu_s if this.cpu_s and other.cpu_s else None
    return (
        f"{this.workload:20} {_number(this.wall_s, 3):>7} {_number(other.wall_s, 3):>7}"
        f" {wall_order(this) / wall_order(other):6.2f} {_number(cpu_ratio, 2):>9}"
        f" {_number(this.peak_mib, 0):>8} {_number(other.peak_mib, 0):>9}"
        f" {this.runs:4} {max(this.noise, other.noise):5.0%}"
    )


def _ratio(ours: Result, peer: Result) -> float:
    return wall_order(peer) / wall_order(ours)


def _describe(goal: Goal) -> str:
    match goal:
        case Speedup(ratio, in_less_memory):
            return f"{ratio:g}{' in less memory' if in_less_memory else ''}"
        case MemoryLimit(mib):
            return f"{mib:g} MiB"
        case TimeLimit(seconds):
            return f"{seconds:g} s"
        case Scaling(factor, mib):
            return f"{factor:g} times as long, {mib:g} MiB"
    assert_never(goal)


def _is_met(goal: Goal, ours: Result, peer: Result | None) -> bool | None:
    """None if a figure that it takes was not measured."""
    if ours.error:
        return False
    match goal:
        case Speedup(ratio, in_less_memory):
            if peer is None:
                return None
            fast_enough = _ratio(ours, peer) >= ratio
            if not (fast_enough and in_less_memory):
                return fast_enough
            if ours.peak_mib is None or peer.peak_mib is None:
                return None
            return ours.peak_mib < peer.peak_mib
        case MemoryLimit(mib):
            return None if ours.peak_mib is None else ours.peak_mib <= mib
        case TimeLimit(seconds):
            return wall_order(ours) <= seconds
        case Scaling(factor, mib):
            if peer is None:
                return None
            return _ratio(peer, ours) <= factor and (ours.peak_mib or 0) <= mib
    assert_never(goal)


@dataclass(frozen=True)
class Standing:
    workload: Workload
    ours: Result
    # The fastest that gave the right answer.
    peer: Result | None
    one_task: Result | None

    @staticmethod
    def of(workload: Workload, results: Sequence[Result]) -> "Standing | None":
        """None if we did not run."""
        by_name = {result.contender: result for result in results}
        ours, one_task = by_name.pop(workload.ours, None), by_name.pop(ONE_TASK, None)
        peer = min(
            (peer for peer in by_name.values() if not peer.error), key=wall_order, default=None
        )
        return Standing(workload, ours, peer, one_task) if ours else None

    @property
    def ratio(self) -> float | None:
        return _ratio(self.ours, self.peer) if self.peer else None

    def row(self) -> str:
        goal, ours, peer = self.workload.goal, self.ours, self.peer
        words = {True: "met", False: "**missed**", None: "not measured"}
        idle = ours.wall_s and ours.cpu_s and max(0, THREADS - ours.cpu_s / ours.wall_s)
        cells = [
            self.workload.name,
            "failed" if ours.error else _number(ours.wall_s, 2),
            _number(ours.peak_mib, 0),
            peer.contender if peer else "-",
            _number(peer.wall_s if peer else None, 2),
            _number(peer.peak_mib if peer else None, 0),
            _number(self.ratio, 2),
            f"{_describe(goal)}: {words[_is_met(goal, ours, peer)]}" if goal else "-",
            _number(_ratio(ours, self.one_task) if self.one_task else None, 2),
            f"{idle:.0%}" if self.one_task and idle is not None else "-",
        ]
        return f"| {' | '.join(cells)} |"


def summary(standings: Sequence[Standing]) -> str:
    """The table of docs/benchmarks.md."""
    titles = [
        "Workload",
        "s",
        "MiB",
        "Against",
        "s",
        "MiB",
        "Ratio",
        "Goal",
        "From `-j 1`",
        "Serial",
    ]
    lines = [f"| {' | '.join(titles)} |", "| --- " * len(titles) + "|"]
    lines += [standing.row() for standing in standings]
    for files, names in HEADLINES.items():
        ratios = [each.ratio for each in standings if each.workload.name in names and each.ratio]
        if len(ratios) == len(names):
            mean = statistics.geometric_mean(ratios)
            lines.append(f"\nGeometric mean of the {len(ratios)} ratios on {files}: {mean:.2f}")
    return "\n".join(lines)
