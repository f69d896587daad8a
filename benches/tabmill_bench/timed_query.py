"""An engine's own process: sets it up, runs one query, and prints the query's wall and CPU time.

Started by `measure` with a workload's name and a contender's name, and with $OUT set.
"""

import os
import resource
import sys
import time

from .contenders import Shell
from .session import cpu_s
from .workloads import WORKLOADS


def main() -> None:
    workload, contender = sys.argv[1:]
    engine = WORKLOADS[workload].contenders[contender]
    assert not isinstance(engine, Shell)
    query = engine.prepare(os.environ["OUT"])
    wall, cpu = time.perf_counter(), cpu_s(resource.RUSAGE_SELF)
    query()
    print(time.perf_counter() - wall, cpu_s(resource.RUSAGE_SELF) - cpu)


if __name__ == "__main__":
    main()
