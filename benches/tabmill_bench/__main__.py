"""Runs the chosen workloads and prints the report. `benches/run` starts this."""

import json
import signal
import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from . import data, machine, options, report
from .measure import Result, measure, measure_builds
from .settings import BIN
from .standing import Standing


def _save(results: Iterable[Result], path: Path | None) -> None:
    if path:
        with path.open("a") as file:
            file.writelines(json.dumps(asdict(result)) + "\n" for result in results)


def _compare_with_peers(chosen: options.Options) -> list[Result]:
    print(machine.describe(), "", report.HEADER, sep="\n", flush=True)
    all_results = []
    standings = []
    for workload, names in chosen.plan:
        results = measure(workload, names, chosen.runs)
        print(report.table(results), end="\n\n", flush=True)
        _save(results, chosen.json)
        all_results += results
        if standing := Standing.of(workload, results):
            standings.append(standing)
    print(report.summary(standings))
    return all_results


def _compare_with_build(chosen: options.Options, other_build: Path) -> list[Result]:
    print(f"this build:  {BIN}", f"other build: {other_build}", sep="\n", end="\n\n")
    print(report.BUILDS_HEADER, flush=True)
    all_results = []
    for workload, _ in chosen.plan:
        this, other = measure_builds(workload, other_build, chosen.runs)
        print(report.builds_row(this, other), flush=True)
        _save([this, replace(other, contender="other-build")], chosen.json)
        all_results += [this, other]
    return all_results


def main() -> int:
    chosen = options.parse()
    data.generate(name for workload, _ in chosen.plan for name in workload.inputs)
    if chosen.generate_only:
        return 0
    if chosen.other_build:
        results = _compare_with_build(chosen, chosen.other_build)
    else:
        results = _compare_with_peers(chosen)
    return int(any(result.error for result in results))


if __name__ == "__main__":
    # A contender is in another session and gets none of our signals: unwind, so as to end it.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
