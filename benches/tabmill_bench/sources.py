"""An input file, described once and read the fastest way that each engine has."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl


class _TypeNames(NamedTuple):
    duckdb: str
    chdb: str
    polars: str


_TYPES = {
    "text": _TypeNames("VARCHAR", "String", "String"),
    "int": _TypeNames("INTEGER", "Int32", "Int32"),
    "float": _TypeNames("DOUBLE", "Float64", "Float64"),
}


class Source:
    """A file with columns named prefix1, prefix2, ...; text unless typed "int" or "float"."""

    def __init__(self, file: str, prefix: str, width: int, **types: str) -> None:
        names = [f"{prefix}{i + 1}" for i in range(width)]
        self.file = file
        self.columns = {name: _TYPES[types.get(name, "text")] for name in names}
        self.separator = "\t" if width > 1 else "\x01"  # one column is the whole line

    def in_file(self, file: str) -> Source:
        """The same columns in another file."""
        twin = copy.copy(self)
        twin.file = file
        return twin

    @property
    def duckdb(self) -> str:
        columns = {name: kind.duckdb for name, kind in self.columns.items()}
        return (
            f"read_csv('{self.file}', columns={columns}, delim='{self.separator}',"
            " header=false, quote='', escape='', auto_detect=false)"
        )

    @property
    def chdb(self) -> str:
        columns = ", ".join(f"{name} {kind.chdb}" for name, kind in self.columns.items())
        is_line = len(self.columns) == 1 and columns.endswith("String")
        # TSV parses faster than TSVRaw, but would unescape the backslashes in record keys.
        form = "LineAsString" if is_line else "TSVRaw" if "records" in self.file else "TSV"
        return f"file('{self.file}', {form}, '{columns}')"

    @property
    def chdb_settings(self) -> tuple[str, ...]:
        """What `chdb` needs to read this file: its parser of TSV refuses CRLF unless told."""
        return ("input_format_tsv_crlf_end_of_line = 1",) if "crlf" in self.file else ()

    def chdb_lines(self, last: int) -> str:
        """Each whole `line` and its first columns, split off by hand: faster than TSV."""
        columns = ", ".join(
            f"CAST(splitByChar('\t', line, {last})[{i}] AS {kind.chdb}) AS {name}"
            for i, (name, kind) in enumerate(list(self.columns.items())[:last], start=1)
        )
        return f"(SELECT line, {columns} FROM file('{self.file}', LineAsString))"

    def polars(self, path_column: str | None = None) -> pl.LazyFrame:
        import polars as pl

        return pl.scan_csv(
            self.file,
            schema={name: getattr(pl, kind.polars) for name, kind in self.columns.items()},
            separator=self.separator,
            has_header=False,
            quote_char=None,
            include_file_paths=path_column,
        )
