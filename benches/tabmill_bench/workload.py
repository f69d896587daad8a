"""What a workload is, and the goals that it may set for us."""

from collections.abc import Callable
from dataclasses import dataclass

from .contenders import Contenders
from .digests import Digest


@dataclass(frozen=True)
class Speedup:
    """The best peer's wall time over ours is at least `ratio`."""

    ratio: float
    in_less_memory: bool = True

    def __str__(self) -> str:
        return f"{self.ratio:g}"


@dataclass(frozen=True)
class MemoryLimit:
    """Our peak, over all our processes, is at most `mib`."""

    mib: float

    def __str__(self) -> str:
        return f"{self.mib:g} MiB"


@dataclass(frozen=True)
class TimeLimit:
    """Our wall time is at most `seconds`."""

    seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:g} s"


@dataclass(frozen=True)
class Scaling:
    """We take at most `factor` times as long as the other contender, and at most `mib`."""

    factor: float
    mib: float

    def __str__(self) -> str:
        return f"{1 / self.factor:.2g}, {self.mib:g} MiB"


class Growth(Scaling):
    """The same, but it is CPU time that counts."""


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
