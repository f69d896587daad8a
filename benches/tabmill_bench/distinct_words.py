"""A text of 50 million distinct words, and the word count that it must give.

Word number n is a fixed scramble of n spelled in seven letters. The first million words come
again at the end, so a count is right only if the first spill was merged with the last.

Every line of the right answer is ten bytes long, "abcdefg<TAB>1<LF>", which lets an answer be
digested as a matrix of bytes, a block at a time.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_DISTINCT = 50_000_000
_REPEATED = 1_000_000
_BLOCK = 1_000_000  # words handled at once; divides both counts above
_PER_LINE = 10  # divides _BLOCK
_LETTERS = 7  # 26**7 > 2**32
_ANSWER_WIDTH = _LETTERS + len("\t1\n")


def _block(first: int, suffix: bytes) -> NDArray[np.uint8]:
    """A block of words from number `first` on, one to a row, each followed by `suffix`."""
    import numpy as np

    # MurmurHash3's 32-bit finalizer. Each step can be undone, so distinct numbers stay distinct.
    ids = np.arange(first, first + _BLOCK, dtype=np.uint32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        ids ^= ids >> shift
        ids *= np.uint32(factor)
    rows = np.empty((_BLOCK, _LETTERS + len(suffix)), np.uint8)
    for column in range(_LETTERS):
        rows[:, column] = ids % 26 + ord("a")
        ids //= 26
    rows[:, _LETTERS:] = list(suffix)
    return rows


def write(path: Path) -> None:
    with path.open("wb") as out:
        for first in (*range(0, _DISTINCT, _BLOCK), *range(0, _REPEATED, _BLOCK)):
            rows = _block(first, b" ")
            rows[_PER_LINE - 1 :: _PER_LINE, -1] = ord("\n")
            out.write(rows.tobytes())


def _sum_of_hashes(blocks: Iterable[bytes]) -> str:
    """A digest of rows of `_ANSWER_WIDTH` bytes that does not depend on their order."""
    import numpy as np

    count = total = 0
    for block in blocks:
        if len(block) % _ANSWER_WIDTH:
            return f"rows that are not {_ANSWER_WIDTH} bytes long"
        rows = np.frombuffer(block, np.dtype([("head", "<u8"), ("tail", "<u2")]))
        hashes = np.zeros(len(rows), np.uint64)
        for part in ("head", "tail"):
            hashes ^= rows[part]
            for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
                hashes *= np.uint64(factor)
                hashes ^= hashes >> 33
        count, total = count + len(rows), total + int(hashes.sum())
    return f"{count} rows {total % 2**64:016x}"


def digest(path: Path) -> str:
    """The digest of a contender's word count, in any order."""
    with path.open("rb") as file:
        return _sum_of_hashes(iter(lambda: file.read(_BLOCK * _ANSWER_WIDTH), b""))


def expected_digest() -> str:
    """The digest of the right word count, worked out without reading the text."""

    def answer() -> Iterator[bytes]:
        for first in range(0, _DISTINCT, _BLOCK):
            yield _block(first, b"\t2\n" if first < _REPEATED else b"\t1\n").tobytes()

    return _sum_of_hashes(answer())
