"""Runs a workload's contenders, keeps the best of their runs, and compares their answers."""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import data, session
from .contenders import Shell
from .many_threads import is_on_many_threads
from .settings import (
    BENCHES,
    BIN,
    DATA,
    FAR_BEHIND,
    ONE_RUN_ABOVE_S,
    PATH,
    SCRIPTS,
    THREADS,
    TIMEOUT_S,
)
from .workload import Workload


@dataclass
class Result:
    workload: str
    contender: str
    # Both None if the contender did not finish.
    wall_s: float | None = None
    cpu_s: float | None = None
    # None if no sample was taken.
    peak_mib: float | None = None
    runs: int = 1
    # The share of the machine that other programs used during the fastest run.
    noise: float = 0.0
    digest: str = ""
    # Whether there was another digest to compare this one with.
    checked: bool = False
    error: str = ""


def _environment(out: Path, tmpdir: str, build: Path) -> dict[str, str]:
    env = os.environ | {
        "PATH": os.pathsep.join([str(build), PATH]),
        "PYTHONPATH": str(BENCHES),
        "OUT": str(out),
        "SCRIPTS": str(SCRIPTS),
        "TMPDIR": tmpdir,
        "LC_ALL": "C",
        "POLARS_MAX_THREADS": str(THREADS),
    }
    env.pop("PYTHONUNBUFFERED", None)  # it would cost the Python scripts a write per line
    return env


def _failure(outcome: session.Outcome, out: Path) -> str:
    """Why a run left no answer to check, or "" if it left one."""
    if outcome.timed_out:
        return f"no answer after {TIMEOUT_S:.0f} s"
    if outcome.status:
        return f"exit {outcome.status}: {' '.join(outcome.stderr.split())[-300:]}"
    return "" if out.exists() and out.stat().st_size else "wrote nothing to $OUT"


def _run_once(workload: Workload, name: str, check: bool, build: Path = BIN) -> Result:
    """`build` is the folder of our executables. With `check`, the result has a digest."""
    contender = workload.contenders[name]
    if isinstance(contender, Shell):
        command = ["bash", "-o", "pipefail", "-c", contender.script]
    else:
        command = [sys.executable, "-m", f"{__package__}.timed_query", workload.name, name]
    with tempfile.TemporaryDirectory(dir=DATA) as scratch:
        out = Path(scratch, "result.tsv")
        env = _environment(out, tempfile.mkdtemp(dir=scratch), build)
        outcome = session.run(command, DATA / workload.folder, env, workload.sample_memory)
        if failure := _failure(outcome, out):
            return Result(workload.name, name, error=f"FAILED: {failure}")
        wall, cpu = outcome.wall_s, outcome.cpu_s
        if not isinstance(contender, Shell):
            wall, cpu = map(float, outcome.stdout.split()[-2:])
        result = Result(workload.name, name, wall, cpu, outcome.peak_mib, noise=outcome.noise)
        try:
            result.digest = workload.digest(out) if check else ""
        except Exception as error:  # each parser has its own ways to reject a malformed answer
            result.error = f"UNREADABLE: {' '.join(str(error).split()):.300}"
        return result


def _is_worth_repeating(run: Result) -> bool:
    return not run.error and wall_order(run) <= ONE_RUN_ABOVE_S


def _best_of(workload: Workload, first: Result, runs: int) -> Result:
    """Runs go back to back: in a VM, memory freed a moment ago is far cheaper to touch."""
    done = [first]
    while len(done) < runs and _is_worth_repeating(done[-1]):
        done.append(_run_once(workload, first.contender, check=False))
    return _best(done)


def _best(done: Sequence[Result]) -> Result:
    """The fastest time and the highest memory of one contender's runs, unless the last failed."""
    if done[-1].error:
        return replace(done[-1], runs=len(done))
    return replace(
        min(done, key=wall_order),
        peak_mib=max((run.peak_mib for run in done if run.peak_mib is not None), default=None),
        runs=len(done),
        digest=done[0].digest,
    )


def wall_order(result: Result) -> float:
    """A sort key: fastest first, and those that did not finish last."""
    return float("inf") if result.wall_s is None else result.wall_s


def best_peer(workload: Workload, results: Iterable[Result]) -> Result | None:
    """The fastest of the others that gave the right answer on as many threads as we had."""
    others = (result for result in results if result.contender != workload.ours)
    peers = (peer for peer in others if not peer.error and not is_on_many_threads(peer.contender))
    return min(peers, key=wall_order, default=None)


def _compare(workload: Workload, results: Sequence[Result]) -> None:
    """Give an error to each answer that is not the expected one, or else not the majority's.

    Without a majority, as when two contenders differ, nobody is believed.
    """
    answered = [result for result in results if not result.error]
    votes = Counter(result.digest for result in answered)
    expected = workload.expected() if workload.expected and answered else None
    for result in answered:
        result.checked = expected is not None or len(answered) > 1
        if expected is not None:
            if result.digest != expected:
                result.error = f"WRONG: {result.digest:.300}; expected {expected}"
        elif votes[result.digest] * 2 <= len(answered):
            result.error = f"DISAGREES: {result.digest:.300}"


def measure(workload: Workload, names: Iterable[str], runs: int) -> list[Result]:
    """Each named contender's fastest run and highest memory."""
    data.generate(workload.inputs)
    data.warm(workload.inputs)
    firsts = [_run_once(workload, name, check=True) for name in names]
    peer = best_peer(workload, firsts)
    limit = FAR_BEHIND * (wall_order(peer) if peer else ONE_RUN_ABOVE_S)
    results = []
    for run in firsts:
        is_far_behind = not run.contender.startswith(workload.ours) and wall_order(run) > limit
        results.append(_best_of(workload, run, 1 if is_far_behind else runs))
    _compare(workload, results)
    return results


def measure_builds(workload: Workload, other_build: Path, runs: int) -> tuple[Result, Result]:
    """Our contender's best run with this build, and with the other.

    The builds take turns, so that a slow spell of the machine meets both. Which goes first
    alternates too, since a run finds the memory that the one before it has just freed.
    """
    data.warm(workload.inputs)
    these: list[Result] = []
    others: list[Result] = []
    turns = [(BIN, these), (other_build, others)]
    for number in range(runs):
        for build, done in turns:
            done.append(_run_once(workload, workload.ours, check=number == 0, build=build))
        if not (_is_worth_repeating(these[-1]) and _is_worth_repeating(others[-1])):
            break
        turns.reverse()
    this = _best(these)
    other = _best(others)
    _compare(workload, [this, other])
    return this, other
