"""The command line, parsed and checked before anything runs."""

import argparse
import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

from .settings import (
    BIN,
    FAR_BEHIND,
    MANY_THREADS,
    ONE_RUN_ABOVE_S,
    SAMPLE_EVERY_S,
    THREADS,
    TIMEOUT_S,
)
from .workload import Workload
from .workloads import WORKLOADS

_METHOD = f"""\
Time tabmill and its peers from text file to text file, and check that their answers agree.

method:
  A contender runs on {THREADS} threads in the folder of its input, with LC_ALL=C and an empty
  $TMPDIR, and writes its whole answer to a file. Input is in the page cache and output is
  not synced. tabmill and the other shell contenders are timed from start to exit. DuckDB,
  Polars and chdb (ClickHouse) run in a fresh Python process, but only their query is timed.
  The "-lines" peers read each row as one string and parse only the fields in use, which can
  be several times faster than the plain query. Both choices favour the peer.

  Times are the best of --runs runs. A run of over {ONE_RUN_ABOVE_S:.0f} s is not repeated,
  nor is a peer's first if it takes {FAR_BEHIND:g} times as long as the best peer's.
  One of over {TIMEOUT_S:.0f} s fails. "noise" is the share of the machine that other
  programs used during the fastest run; distrust a row where it is high.

  Memory is the highest sample, taken every {SAMPLE_EVERY_S * 1000:.0f} ms, of anonymous memory
  summed over all of a contender's processes: an interpreter counts, mapped files and shared
  memory do not. "-" means no sample; one-line takes none, so as not to disturb its time.

  The answer of each contender's first run is reduced to a digest, which must equal the one
  that the workload expects or, if it names none, that of most contenders. The exit status
  is 1 if any answer differs or any contender fails. A ratio is the fastest peer's wall time
  over ours. Targets and limits are shown as met or missed and leave the exit status alone.

  The contenders "*-j{MANY_THREADS}" run on {MANY_THREADS} threads, and are no peers. Only their CPU
  time is used: ours over our own on {THREADS} threads, and ours over DuckDB's.

  With --against, no peer runs. This build and the other take turns, and the ratio is this
  build's best wall time over the other's, so above 1 is slower. Their answers must agree.
"""

_ENVIRONMENT = """\
environment:
  TABMILL_BENCH_BIN    the folder of our executables, put first on PATH [target/release]
  TABMILL_BENCH_DATA   where inputs are generated and kept, 15 GB for all workloads
                       [$XDG_CACHE_HOME/tabmill-bench or ~/.cache/tabmill-bench]
  TABMILL_BENCH_GCIDE  the English text [/usr/share/dictd/gcide.dict.dz]
"""


@dataclass(frozen=True)
class Options:
    # Each workload with the names of its contenders to run, of which there is at least one.
    plan: list[tuple[Workload, list[str]]]
    runs: int
    json: Path | None
    generate_only: bool
    # The folder of the executables to compare this build with, in place of the peers.
    other_build: Path | None


def _catalogue() -> str:
    def listing(title: str, default: bool) -> str:
        names = " ".join(name for name, w in WORKLOADS.items() if w.we_take_part == default)
        lines = textwrap.wrap(names, 90, break_on_hyphens=False)
        return "\n  ".join([title, *lines]) + "\n\n"

    return listing("workloads run by default:", True) + listing("run only when named:", False)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description=_METHOD,
        epilog=_catalogue() + _ENVIRONMENT,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="default: those that we take part in")
    add("--runs", type=int, default=4, metavar="N", help="take the best of N runs [4]")
    rivals = parser.add_mutually_exclusive_group().add_argument
    rivals("--only", metavar="A,B", help="run only these contenders")
    rivals("--against", type=Path, metavar="DIR", help="compare with the build in DIR, not peers")
    add("--json", type=Path, metavar="FILE", help="append each result to FILE as a line")
    add("--generate", action="store_true", help="only generate the workloads' inputs")
    return parser


def parse() -> Options:
    parser = _parser()
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no workload {', '.join(sorted(unknown))}; --help lists them")
    chosen = [WORKLOADS[name] for name in args.workloads]
    chosen = chosen or [workload for workload in WORKLOADS.values() if workload.we_take_part]

    known = {name for workload in chosen for name in workload.contenders}
    only = set(args.only.split(",")) if args.only else known
    if unknown := only - known:
        parser.error(
            f"no contender {', '.join(sorted(unknown))};"
            f" these workloads have {', '.join(sorted(known))}"
        )
    plan = [(w, names) for w in chosen if (names := [n for n in w.contenders if n in only])]

    # Otherwise an installed tabmill further along PATH would be timed in place of this build.
    runs_ours = not args.generate and any(workload.ours in names for workload, names in plan)
    if runs_ours and not os.access(BIN / "tabmill", os.X_OK):
        parser.error(f"no tabmill in {BIN}; run `cargo build --release` or set TABMILL_BENCH_BIN")

    other_build = None
    if args.against:
        # Contenders run in the data folder, where a relative path would lead elsewhere.
        other_build = args.against.absolute()
        if not os.access(other_build / "tabmill", os.X_OK):
            parser.error(f"no tabmill in {other_build}; --against takes a folder of executables")
        if absent := [workload.name for workload in chosen if not workload.we_take_part]:
            parser.error(f"tabmill takes no part in {', '.join(absent)}")
    return Options(plan, args.runs, args.json, args.generate, other_build)
