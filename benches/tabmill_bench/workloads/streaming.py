"""Users' own Streaming jobs, where only the runner differs."""

from ..contenders import Contenders, Shell
from ..digests import same_bytes, same_lines
from ..settings import THREADS
from ..workload import Speedup, Workload
from .common import SORT


def _job(runner: str, flags: str, reducers: int = 1) -> Shell:
    parts = '"$TMPDIR"/out/part-*'
    collect = f'mv {parts} "$OUT"' if reducers == 1 else f'cat {parts} > "$OUT"'
    return Shell(f'{runner} {flags} -numReduceTasks {reducers} -output "$TMPDIR/out" && {collect}')


def _streaming(flags: str, reducers: int = 1) -> Shell:
    return _job(f"tabmill streaming -j {THREADS}", flags, reducers)


def _python(name: str, tasks: int, goal: Speedup | None = None) -> Workload:
    """With 1 for `tasks`, the job has the defaults of Hadoop's local mode."""
    contenders: Contenders = {
        "tabmill": _streaming(
            f'-D mapreduce.job.maps={tasks} -files "$SCRIPTS/mapper.py,$SCRIPTS/reducer.py"'
            " -input small.txt -mapper mapper.py -reducer reducer.py",
            reducers=tasks,
        ),
        "python-pipe": Shell(
            f'cat small.txt | "$SCRIPTS/mapper.py" | {SORT} | "$SCRIPTS/reducer.py" > "$OUT"'
        ),
    }
    return Workload(name, ("small.txt",), same_lines, contenders, goal)


def _cat(name: str, memory: str) -> Workload:
    contenders: Contenders = {
        "tabmill": _streaming(f"--memory {memory} -input records.tsv -mapper cat -reducer cat"),
        "gnu": Shell(f'sort -S {memory} --parallel={THREADS} records.tsv > "$OUT"'),
    }
    return Workload(name, ("records.tsv",), same_bytes, contenders, Speedup(2))


WORKLOADS = (
    _python("streaming-python", THREADS, Speedup(1.5)),
    _python("streaming-python-1", tasks=1),
    _cat("streaming-cat", "4G"),
    _cat("streaming-cat-128mb", "128M"),
)
