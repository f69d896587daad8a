"""The printed report: a row for each contender, then how we did in each workload."""

import statistics
from collections.abc import Sequence

from .measure import Result, wall_order
from .settings import MANY_THREADS
from .standing import Standing
from .workloads import HEADLINES

HEADER = f"{'workload':19} {'contender':14}  wall s   CPU s    MiB runs noise  answer"
BUILDS_HEADER = f"{'workload':20}  this s other s  ratio CPU ratio this MiB other MiB runs noise"
_TITLES = [
    *("Workload", "s", "MiB", "Against", "s", "MiB", "Ratio", "Goal", "Serial"),
    *(f"CPU at {MANY_THREADS}", "Of DuckDB's"),
]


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


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def _goal(standing: Standing) -> str:
    if standing.workload.goal is None:
        return "-"
    verdicts = {True: "", False: ", **missed**", None: ", not measured"}
    return f"{standing.workload.goal}{verdicts[standing.is_goal_met]}"


def _cells(standing: Standing) -> list[str]:
    ours, peer = standing.ours, standing.peer
    return [
        standing.workload.name,
        "failed" if ours.error else _number(ours.wall_s, 2),
        _number(ours.peak_mib, 0),
        peer.contender if peer else "-",
        _number(peer.wall_s if peer else None, 2),
        _number(peer.peak_mib if peer else None, 0),
        _number(standing.ratio, 2),
        _goal(standing),
        _share(standing.serial_share),
        _number(standing.cpu_growth, 2),
        _number(standing.cpu_against_duckdb, 2),
    ]


def _means(standings: Sequence[Standing]) -> list[str]:
    ratios = {each.workload.name: each.ratio for each in standings if each.ratio}
    lines = []
    for what, names in HEADLINES.items():
        if names <= ratios.keys():
            mean = statistics.geometric_mean(ratios[name] for name in names)
            worst = min(names, key=ratios.__getitem__)
            lines.append(
                f"{what}: the geometric mean of {len(names)} ratios is {mean:.2f},"
                f" and the least is {ratios[worst]:.2f}, for {worst}."
            )
    return lines


def summary(standings: Sequence[Standing]) -> str:
    """The table of docs/benchmarks.md."""
    rows = [_TITLES, ["---"] * len(_TITLES), *map(_cells, standings)]
    lines = [f"| {' | '.join(cells)} |" for cells in rows]
    return "\n".join([*lines, "", *_means(standings)])
