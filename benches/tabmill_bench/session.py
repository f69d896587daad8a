"""One command run in a session of its own: its times, its memory, and its end.

The session is the unit, not the process group, because tabmill gives each child a group of its
own. This module knows nothing of workloads.
"""

import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .settings import SAMPLE_EVERY_S, TIMEOUT_S

_GRACE_S = 5.0
_FORKED_WITHOUT_EXEC = 0x40


@dataclass(frozen=True)
class Outcome:
    status: int
    timed_out: bool
    stdout: str
    stderr: str
    wall_s: float
    cpu_s: float
    # None if no sample was taken.
    peak_mib: float | None
    # The share of the machine that other programs used meanwhile.
    noise: float


def cpu_s(who: int) -> float:
    """User and system time so far of `resource.RUSAGE_SELF` or `RUSAGE_CHILDREN`."""
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def _machine_cpu_s() -> float:
    user, nice, system, _, _, *rest = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + sum(rest)) / os.sysconf("SC_CLK_TCK")


def _members(session: int) -> Iterator[tuple[int, int]]:
    """The id and the pages of anonymous memory of each live process of a session."""
    for pid in (int(entry.name) for entry in os.scandir("/proc") if entry.name.isdigit()):
        try:
            if os.getsid(pid) != session:
                continue
            # Read first, since it may start its program between the two reads.
            flags = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[6])
            size, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_bytes().split())
        except OSError:  # the process is gone already
            continue
        if size:  # a zombie has no address space
            # Until a child starts its program it shows its parent's memory.
            yield pid, 0 if flags & _FORKED_WITHOUT_EXEC else resident - shared


def _signal_all(session: int, number: signal.Signals) -> None:
    for pid, _ in _members(session):
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _end(session: int) -> None:
    """SIGTERM first, so that a contender can stop its children and remove its files."""
    _signal_all(session, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_S
    while any(_members(session)):
        if time.monotonic() > deadline:
            _signal_all(session, signal.SIGKILL)
        time.sleep(SAMPLE_EVERY_S)


class _Watcher(threading.Thread):
    """Samples a session's memory, and ends the session on timeout or once `done` is set."""

    def __init__(self, session: int, sample_memory: bool) -> None:
        super().__init__()
        self._session = session
        self._interval_s = SAMPLE_EVERY_S if sample_memory else TIMEOUT_S
        self.done = threading.Event()
        self.timed_out = False
        self.samples_mib: list[float] = []

    def run(self) -> None:
        deadline = time.monotonic() + TIMEOUT_S
        while not self.done.wait(self._interval_s):
            if time.monotonic() >= deadline:
                self.timed_out = True
                break
            if pages := sum(own for _, own in _members(self._session)):
                self.samples_mib.append(pages * resource.getpagesize() / 2**20)
        _end(self._session)


def run(command: Sequence[str], cwd: Path, env: Mapping[str, str], sample_memory: bool) -> Outcome:
    """Run `command` to its end. No process of its session outlives the call."""
    # Files, not pipes: a child left behind would hold a pipe open and keep the clock running.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as stdout,
        tempfile.TemporaryFile("w+", errors="replace") as stderr,
    ):
        machine, cpu = _machine_cpu_s(), cpu_s(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        watcher = _Watcher(process.pid, sample_memory)
        watcher.start()
        try:
            status = process.wait()  # with a timeout, this would poll and so round the time up
            wall = time.perf_counter() - start
            cpu = cpu_s(resource.RUSAGE_CHILDREN) - cpu
            others = max(0, _machine_cpu_s() - machine - cpu)
        finally:
            watcher.done.set()
            watcher.join()
        stdout.seek(0)
        stderr.seek(0)
        return Outcome(
            status=status,
            timed_out=watcher.timed_out,
            stdout=stdout.read(),
            stderr=stderr.read(),
            wall_s=wall,
            cpu_s=cpu,
            peak_mib=max(watcher.samples_mib, default=None),
            noise=min(1, others / wall / (os.cpu_count() or 1)),
        )
