"""Runs the chosen workloads and prints the report. `benches/run` starts this."""

import json
import signal
import sys
from dataclasses import asdict

from . import data, machine, options, report
from .measure import measure


def main() -> int:
    chosen = options.parse()
    data.generate(name for workload, _ in chosen.plan for name in workload.inputs)
    if chosen.generate_only:
        return 0
    print(machine.describe(), "", report.HEADER, sep="\n", flush=True)
    failed, standings = False, []
    for workload, names in chosen.plan:
        results = measure(workload, names, chosen.runs)
        print(report.table(results), end="\n\n", flush=True)
        failed |= any(result.error for result in results)
        if standing := report.Standing.of(workload, results):
            standings.append(standing)
        if chosen.json:
            with chosen.json.open("a") as file:
                file.writelines(json.dumps(asdict(result)) + "\n" for result in results)
    print(report.summary(standings))
    return int(failed)


if __name__ == "__main__":
    # A contender is in another session and gets none of our signals: unwind, so as to end it.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
