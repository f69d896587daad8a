"""Ways to reduce an answer to a short string that all correct contenders share."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from .sources import Source

if TYPE_CHECKING:
    import polars as pl

Digest = Callable[[Path], str]


def _row_digest(rows: pl.LazyFrame) -> str:
    import polars as pl

    hashes = rows.select(pl.struct(pl.all()).hash()).collect().to_series()
    return f"{len(hashes)} rows {int(hashes.to_numpy().sum()):016x}"


def same_bytes(path: Path) -> str:
    with path.open("rb") as file:
        return f"{path.stat().st_size} bytes {hashlib.file_digest(file, 'sha256').hexdigest():.16}"


def same_lines(path: Path) -> str:
    """The same lines, in any order."""
    return _row_digest(Source(str(path), "line", 1).polars())


def same_csv_rows(ordered_by: str | None = None) -> Digest:
    """The same rows under the same header, however they are quoted. Ties may be in any order."""

    def digest(path: Path) -> str:
        import polars as pl

        rows = pl.scan_csv(path, infer_schema=False)
        order = rows.select(ordered_by).collect().write_csv() if ordered_by else ""
        return f"{_row_digest(rows)} {hashlib.sha256(order.encode()).hexdigest():.6}"

    return digest


def same_json_rows(path: Path) -> str:
    """The same objects, in any order."""
    import polars as pl

    return _row_digest(pl.scan_ndjson(path))


def sorted_lines(path: Path) -> str:
    """A tiny answer in full, so that a workload can spell out the one it expects."""
    return ", ".join(sorted(path.read_text().splitlines())).replace("\t", "=")


def same_numbers(keys: int, digits: int = 9) -> Digest:
    """The same rows in any order, with the columns after `keys` equal to so many digits."""

    def digest(path: Path) -> str:
        import polars as pl

        rows = pl.scan_csv(
            path, separator="\t", has_header=False, quote_char=None, infer_schema=False
        )
        numbers = pl.col(rows.collect_schema().names()[keys:])
        return _row_digest(rows.with_columns(numbers.cast(pl.Float64).round_sig_figs(digits)))

    return digest


def same_top(column: int) -> Digest:
    """The same ranking; rows that tie in `column` with the last one may be any of those."""

    def digest(path: Path) -> str:
        rows = [line.split("\t") for line in path.read_text().splitlines()]
        ranks = [float(row.pop(column - 1)) for row in rows]
        certain = sorted(row for row, rank in zip(rows, ranks, strict=True) if rank != ranks[-1])
        return f"{len(rows)} rows {hashlib.sha256(repr((ranks, certain)).encode()).hexdigest():.16}"

    return digest
