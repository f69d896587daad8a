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


def streaming(flags: str, reducers: int = 1) -> Shell:
    return _job(f"tabmill streaming -j {THREADS}", flags, reducers)


def _python(name: str, tasks: int, goal: Speedup | None = None) -> Workload:
    """With 1 for `tasks`, the job has the defaults of Hadoop's local mode."""
    contenders: Contenders = {
        "tabmill": streaming(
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
        "tabmill": streaming(f"--memory {memory} -input records.tsv -mapper cat -reducer cat"),
        "gnu": Shell(f'sort -S {memory} --parallel={THREADS} records.tsv > "$OUT"'),
    }
    return Workload(name, ("records.tsv",), same_bytes, contenders, Speedup(2))


# What precedes a command that is to find Hadoop, in local mode.
_WITH_HADOOP = (
    'cd "$TMPDIR" && HADOOP_HOME=$("$SCRIPTS/../../tests/hadoop/install") && export HADOOP_HOME'
    " && PATH=$HADOOP_HOME/bin:$PATH HADOOP_CONF_DIR=$HADOOP_HOME/etc HADOOP_JIT="
    ' HADOOP_OPTS="-Djava.io.tmpdir=$TMPDIR"'
)
_HADOOP = (
    f"{_WITH_HADOOP} hadoop"
    ' jar "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar -D "hadoop.tmp.dir=$TMPDIR"'
    f" -D mapreduce.local.map.tasks.maximum={THREADS}"
    f" -D mapreduce.local.reduce.tasks.maximum={THREADS}"
)


def _count(runner: str, mapper: str) -> Shell:
    """Word count by mr-wordcount's reducer, after the given mapper."""
    flags = (
        '-files "$(command -v mr-wordcount),$SCRIPTS/mapper.py" -input "$input"'
        f" -mapper '{mapper}' -combiner 'mr-wordcount combine' -reducer 'mr-wordcount reduce'"
    )
    return Shell("input=$PWD/small.txt; " + _job(runner, flags, THREADS).script)


def _against_hadoop() -> Workload:
    contenders: Contenders = {
        "tabmill": _count(f"tabmill streaming -j {THREADS}", "mr-wordcount map"),
        "hadoop": _count(_HADOOP, "mr-wordcount map"),
    }
    return Workload("hadoop-runner", ("small.txt",), same_bytes, contenders, Speedup(10))


def _on_hadoop() -> Workload:
    contenders: Contenders = {
        "mr-wordcount": _count(_HADOOP, "mr-wordcount map"),
        "python": _count(_HADOOP, "mapper.py"),
    }
    return Workload("hadoop-mapper", ("small.txt",), same_bytes, contenders, ours="mr-wordcount")


def _under_shim(name: str, script: str) -> Workload:
    """One script, unchanged, under the shim and with Hadoop."""
    command = f'bash "$SCRIPTS/{script}" "$input" "$OUT" {THREADS}'
    contenders: Contenders = {
        "tabmill": Shell(f'input=$PWD/small.txt; cd "$TMPDIR" && tabmill shim -- {command}'),
        "hadoop": Shell(f"input=$PWD/small.txt; {_WITH_HADOOP} {command}"),
    }
    return Workload(name, ("small.txt",), same_bytes, contenders)


WORKLOADS = (
    _python("streaming-python", THREADS, Speedup(1.5)),
    _python("streaming-python-1", tasks=1),
    _cat("streaming-cat", "4G"),
    _cat("streaming-cat-128mb", "128M"),
    _against_hadoop(),
    _on_hadoop(),
    _under_shim("shim-script", "vocabulary.sh"),
    _under_shim("shim-fs", "housekeeping.sh"),
)
