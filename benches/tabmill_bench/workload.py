"""What a workload is, and the goals that it may set for us."""

from collections.abc import Callable
from dataclasses import dataclass

from .contenders import Contenders
from .digests import Digest

# The contender that is tabmill with `-j 1`, and so no peer.
ONE_TASK = "tabmill-j1"


@dataclass(frozen=True)
class Speedup:
    """The best peer's wall time over ours is at least `ratio`."""

    ratio: float
    in_less_memory: bool = False


@dataclass(frozen=True)
class MemoryLimit:
    """Our peak, over all our processes, is at most `mib`."""

    mib: float


@dataclass(frozen=True)
class TimeLimit:
    """Our wall time is at most `seconds`."""

    seconds: float


@dataclass(frozen=True)
class Scaling:
    """We take at most `factor` times as long as the other contender, and at most `mib`."""

    factor: float
    mib: float


Goal = Speedup | MemoryLimit | TimeLimit | Scaling


@dataclass(frozen=True)
class Workload:
    name: str
    # Keys of `data.GENERATORS`.
    inputs: tuple[str, ...]
    digest: Digest
    contenders: Contenders
    # Reported as met or missed; it never affects the exit status.
    goal: Goal | None = None
    # The contender that the others, its peers, are compared with.
    ours: str = "tabmill"
    # The digest of the right answer. Without it, the contenders check each other.
    expected: Callable[[], str] | None = None
    # Where the contenders run, relative to the data folder.
    folder: str = "."
    # Off for a run so short that a scan of /proc would show in its time.
    sample_memory: bool = True

    @property
    def we_take_part(self) -> bool:
        return self.ours in self.contenders
