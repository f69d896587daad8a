"""The printed report: a row for each contender, then a line on how we did in each workload."""

from collections.abc import Sequence
from typing import assert_never

from .measure import Result, wall_order
from .workload import Goal, MemoryLimit, Scaling, Speedup, TimeLimit, Workload

HEADER = f"{'workload':19} {'contender':14}  wall s   CPU s    MiB runs noise  answer"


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


def _ratio(ours: Result, peer: Result) -> float:
    return wall_order(peer) / wall_order(ours)


def _standing(ours: Result, peer: Result | None) -> str:
    peak = f"{_number(ours.peak_mib, 0)} MiB"
    if peer:
        return (
            f"{_ratio(ours, peer):.2f}x the speed of {peer.contender},"
            f" {peak} against {_number(peer.peak_mib, 0)} MiB"
        )
    seconds = wall_order(ours)
    time = f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"
    return time if ours.peak_mib is None else f"{time}, {peak}"


def _describe(goal: Goal) -> str:
    match goal:
        case Speedup(ratio, in_less_memory):
            return f"target {ratio:g}x{' in less memory' if in_less_memory else ''}"
        case MemoryLimit(mib):
            return f"limit {mib:g} MiB"
        case TimeLimit(seconds):
            return f"limit {seconds * 1000:g} ms"
        case Scaling(factor, mib):
            return f"limit {factor:g} times as long and {mib:g} MiB"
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


def verdict(workload: Workload, results: Sequence[Result]) -> str | None:
    """How we did against the fastest correct peer and against the goal; None if we did not run."""
    ours = next((result for result in results if result.contender == workload.ours), None)
    if ours is None:
        return None
    peers = (result for result in results if result is not ours and not result.error)
    peer = min(peers, key=wall_order, default=None)
    standing = "no accepted answer" if ours.error else _standing(ours, peer)
    if isinstance(workload.goal, Scaling) and peer and not ours.error:
        standing = f"{_ratio(peer, ours):.2f} times as long as {peer.contender}"
        standing += f", {_number(ours.peak_mib, 0)} MiB"
    line = f"{workload.name:19} {ours.contender}: {standing}"
    if workload.goal is None:
        return line
    word = {True: "met", False: "MISSED", None: "not measured"}[_is_met(workload.goal, ours, peer)]
    return f"{line}; {_describe(workload.goal)}: {word}"
