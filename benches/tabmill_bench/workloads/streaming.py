"""Users' own Streaming jobs, where only the runner differs."""

from ..contenders import Contenders, Shell
from ..digests import same_bytes, same_lines
from ..settings import THREADS
from ..workload import Speedup, Workload
from .common import SORT


def _streaming(flags: str) -> Shell:
    """A job with one reducer, and so one part."""
    return Shell(
        f'tabmill streaming -j {THREADS} {flags} -output "$TMPDIR/out"'
        ' && mv "$TMPDIR/out/part-00000" "$OUT"'
    )


def _python() -> Workload:
    contenders: Contenders = {
        "tabmill": _streaming(
            '-files "$SCRIPTS/mapper.py,$SCRIPTS/reducer.py"'
            " -input small.txt -mapper mapper.py -reducer reducer.py"
        ),
        "python-pipe": Shell(
            f'cat small.txt | "$SCRIPTS/mapper.py" | {SORT} | "$SCRIPTS/reducer.py" > "$OUT"'
        ),
    }
    return Workload("streaming-python", ("small.txt",), same_lines, contenders, Speedup(1.5))


def _cat(name: str, memory: str) -> Workload:
    contenders: Contenders = {
        "tabmill": _streaming(f"--memory {memory} -input records.tsv -mapper cat -reducer cat"),
        "gnu": Shell(f'sort -S {memory} --parallel={THREADS} records.tsv > "$OUT"'),
    }
    return Workload(name, ("records.tsv",), same_bytes, contenders, Speedup(2))


WORKLOADS = (_python(), _cat("streaming-cat", "4G"), _cat("streaming-cat-128mb", "128M"))
