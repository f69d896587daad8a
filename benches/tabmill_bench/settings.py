"""Where things are, and the constants of the method."""

import os
import sys
from pathlib import Path

THREADS = 2
# Some contenders also run on this many, to show whether their work grows with the cores.
MANY_THREADS = 32
MEMORY_FOR_MANY_THREADS = "2G"
ONE_RUN_ABOVE_S = 15.0
# A peer whose first run takes so many times as long as the best peer's gets no other.
FAR_BEHIND = 2.5
TIMEOUT_S = 300.0
SAMPLE_EVERY_S = 0.02


def _path_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).absolute()


BENCHES = Path(__file__).resolve().parent.parent
SCRIPTS = BENCHES / "scripts"
BIN = _path_from("TABMILL_BENCH_BIN", BENCHES.parent / "target" / "release")
GCIDE = _path_from("TABMILL_BENCH_GCIDE", Path("/usr/share/dictd/gcide.dict.dz"))
_CACHE = _path_from("XDG_CACHE_HOME", Path.home() / ".cache")
DATA = _path_from("TABMILL_BENCH_DATA", _CACHE / "tabmill-bench")

# The virtual environment's python3 and tpchgen-cli come before the user's programs.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
