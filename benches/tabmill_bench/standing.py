"""How we did in one workload: the figures that follow from its contenders' results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from .many_threads import SUFFIX, is_on_many_threads
from .measure import Result, best_peer, wall_order
from .settings import THREADS
from .workload import Growth, MemoryLimit, Scaling, Speedup, TimeLimit, Workload


def _cpu_ratio(one: Result | None, other: Result | None) -> float | None:
    return one.cpu_s / other.cpu_s if one and other and one.cpu_s and other.cpu_s else None


@dataclass(frozen=True)
class Standing:
    """A figure is None if something that it takes was not measured."""

    workload: Workload
    ours: Result
    peer: Result | None
    ours_on_many: Result | None
    # Of DuckDB's queries on many threads, the one that took the least CPU time.
    duckdb_on_many: Result | None

    @staticmethod
    def of(workload: Workload, results: Sequence[Result]) -> "Standing | None":
        """None if we did not run."""
        ours = next((result for result in results if result.contender == workload.ours), None)
        if ours is None:
            return None
        on_many = {
            result.contender: result
            for result in results
            if is_on_many_threads(result.contender) and not result.error
        }
        ours_on_many = on_many.pop(workload.ours + SUFFIX, None)
        duckdb_on_many = min(on_many.values(), key=lambda result: result.cpu_s or 0, default=None)
        return Standing(workload, ours, best_peer(workload, results), ours_on_many, duckdb_on_many)

    @property
    def ratio(self) -> float | None:
        """The peer's time over ours. It is wall time, unless the goal is one of CPU time."""
        if isinstance(self.workload.goal, Growth):
            return _cpu_ratio(self.peer, self.ours)
        return wall_order(self.peer) / wall_order(self.ours) if self.peer else None

    @property
    def serial_share(self) -> float | None:
        """The share of our time in which one of the two cores was idle."""
        if not (self.ours.wall_s and self.ours.cpu_s):
            return None
        return min(1, max(0, THREADS - self.ours.cpu_s / self.ours.wall_s))

    @property
    def cpu_growth(self) -> float | None:
        return _cpu_ratio(self.ours_on_many, self.ours)

    @property
    def cpu_against_duckdb(self) -> float | None:
        return _cpu_ratio(self.ours_on_many, self.duckdb_on_many)

    @property
    def is_goal_met(self) -> bool | None:
        goal, ours, ratio = self.workload.goal, self.ours, self.ratio
        if ours.error:
            return False
        match goal:
            case None:
                return None
            case Speedup(least_ratio, in_less_memory):
                if ratio is None:
                    return None
                return ratio >= least_ratio and (not in_less_memory or self._takes_less_memory())
            case MemoryLimit(mib):
                return None if ours.peak_mib is None else ours.peak_mib <= mib
            case TimeLimit(seconds):
                return wall_order(ours) <= seconds
            case Scaling(factor, mib):
                if ratio is None:
                    return None
                return 1 / ratio <= factor and (ours.peak_mib or 0) <= mib
        assert_never(goal)

    def _takes_less_memory(self) -> bool | None:
        if self.ours.peak_mib is None or self.peer is None or self.peer.peak_mib is None:
            return None
        return self.ours.peak_mib < self.peer.peak_mib
