"""The input files, generated on first use and kept in the data folder.

A file that exists is trusted, so a generator whose output changes needs a new file name.
"""

import gzip
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from . import distinct_words, everyday_data, graph_data
from .settings import DATA, GCIDE, PATH

if TYPE_CHECKING:
    import polars as pl


def _gcide() -> bytes:
    """The GNU Collaborative International Dictionary of English: 40 MB of real text."""
    text = gzip.decompress(GCIDE.read_bytes()).decode(errors="replace").encode()
    # With only spaces and newlines left, a peer may use its fastest split: on one byte.
    return text.translate(bytes.maketrans(b"\t\r\v\f", b"    ")).rstrip(b"\n") + b"\n"


def _make_docs(path: Path, count: int = 200) -> None:
    lines = _gcide().splitlines(keepends=True)
    path.mkdir()
    for i in range(count):
        part = lines[i * len(lines) // count : (i + 1) * len(lines) // count]
        (path / f"{i:03}.txt").write_bytes(b"".join(part))


def _make_tpch(path: Path) -> None:
    """The TPC-H table that the file is named after, at scale factor 1."""
    script = f"tpchgen-cli -s 1 -T {path.stem} --stdout | tr '|' '\\t' | sed 's/\\t$//'"
    with path.open("wb") as out:
        command = ["bash", "-o", "pipefail", "-c", script]
        subprocess.run(command, stdout=out, env={"PATH": PATH, "LC_ALL": "C"}, check=True)


def _lineitem() -> "pl.DataFrame":
    """Every column as text."""
    import polars as pl

    generate(["lineitem.tsv"])
    names = [f"l{n}" for n in range(1, 17)]
    return pl.read_csv(
        DATA / "lineitem.tsv",
        separator="\t",
        has_header=False,
        new_columns=names,
        infer_schema=False,
    )


def _make_everyday(path: Path) -> None:
    generate(everyday_data.SOURCES)
    everyday_data.write(path)


def _make_parquet(path: Path) -> None:
    """The CSV file of the same name, with the types, row groups and codec that DuckDB picks."""
    import duckdb

    source = f"{path.stem}.csv"
    generate([source])
    duckdb.connect().execute(f"COPY (FROM '{DATA / source}') TO '{path}' (FORMAT parquet)")


def _make_numbers(path: Path) -> None:
    """20M uniform signed 32-bit integers."""
    import numpy as np
    import polars as pl

    values = np.random.RandomState(1).randint(-(2**31), 2**31, 20_000_000, np.int64)
    pl.DataFrame({"n": values}).write_csv(path, include_header=False)


def _make_records(path: Path) -> None:
    """5M lines of 100 bytes: a 10-byte printable key, a tab, 88 letters."""
    import numpy as np

    random, count = np.random.RandomState(2), 5_000_000
    rows = random.randint(ord("A"), ord("Z") + 1, (count, 100), np.uint8)
    rows[:, :10] = random.randint(ord("!"), ord("~") + 1, (count, 10), np.uint8)
    rows[:, 10], rows[:, 99] = ord("\t"), ord("\n")
    rows.tofile(path)


def _make_zipf(path: Path) -> None:
    """30M keys drawn from 50M ranks with a probability of about 1/rank."""
    import numpy as np
    import polars as pl

    uniform = np.random.RandomState(3).random_sample(30_000_000)
    ranks = np.power(50e6, uniform).astype(np.uint64)
    keys = pl.DataFrame({"id": ranks * np.uint64(2654435761) % np.uint64(2**32)})
    keys.select(pl.format("user{}", "id")).write_csv(path, include_header=False)


def _make_hot_key(path: Path) -> None:
    """20M different rows with one key."""
    import polars as pl

    rows = pl.select(pl.format("hot\trow number {}", pl.int_range(20_000_000)))
    rows.write_csv(path, include_header=False, quote_style="never")


def _scattered(row: str, count: int) -> Callable[[Path], None]:
    """Makes a row for each number below `count`, which fills the braces, in no useful order."""

    def make(path: Path) -> None:
        import polars as pl

        numbers = pl.int_range(count) * 611_953 % count
        rows = pl.select(pl.format(row, *[numbers] * row.count("{}")))
        rows.write_csv(path, include_header=False, quote_style="never")

    return make


def _make_many_files(path: Path) -> None:
    path.mkdir()
    for number in range(100_000):
        (path / f"{number:06}.txt").write_text(f"common\tword{number % 700}\n")


def _make_skewed(path: Path) -> None:
    """20M numbers of a Zipf law, of which a quarter are 1."""
    import numpy as np
    import polars as pl

    values = np.random.RandomState(5).zipf(1.3, 20_000_000) % 2**31
    pl.DataFrame({"n": values}).write_csv(path, include_header=False)


def _through(source: str, script: str) -> Callable[[Path], None]:
    """Makes an input from another, which is the script's $1."""

    def make(path: Path) -> None:
        generate([source])
        with path.open("wb") as file:
            command = ["bash", "-o", "pipefail", "-c", script, "bash", str(DATA / source)]
            subprocess.run(command, stdout=file, env={"PATH": PATH, "LC_ALL": "C"}, check=True)

    return make


def _with_part_keys(rewrite: Callable[[str], str]) -> Callable[[Path], None]:
    """Makes lineitem with other keys in column 2."""

    def make(path: Path) -> None:
        import polars as pl

        table = _lineitem()
        keys = {key: rewrite(key) for key in table["l2"].unique()}
        table = table.with_columns(pl.col("l2").replace_strict(keys))
        table.write_csv(path, separator="\t", include_header=False, quote_style="never")

    return make


_PREFIX = "https://www.example.com/catalogue/parts/"
_SHUFFLE = 'shuf --random-source=<(gzip -1 < "$1" || true) "$1"'
_WITH_TENTHS = (
    *("text.txt", "lineitem.tsv", "orders.tsv", "records.tsv", "zipf.txt", "50m-rows.tsv"),
    graph_data.EDGES,
)

GENERATORS: dict[str, Callable[[Path], object]] = {
    "text.txt": lambda path: path.write_bytes(_gcide() * 10),
    "small.txt": lambda path: path.write_bytes(_gcide()),
    "one-line.txt": lambda path: path.write_bytes(b"to be or not to be\n"),
    "50m-words.txt": distinct_words.write,
    "docs": _make_docs,
    "lineitem.tsv": _make_tpch,
    **dict.fromkeys(everyday_data.FILES, _make_everyday),
    "sales.parquet": _make_parquet,
    graph_data.EDGES: graph_data.write,
    graph_data.WEIGHTED_EDGES: graph_data.write,
    "site.log.gz": _through("site.log", 'gzip < "$1"'),
    "orders.tsv": _make_tpch,
    "customer.tsv": _make_tpch,
    "supplier.tsv": _make_tpch,
    "numbers.txt": _make_numbers,
    "records.tsv": _make_records,
    "zipf.txt": _make_zipf,
    "many-files": _make_many_files,
    **{f"tenth-{name}": _through(name, 'split -n l/1/10 "$1"') for name in _WITH_TENTHS},
    "shuffled-lineitem.tsv": _through("lineitem.tsv", _SHUFFLE),
    "shuffled-orders.tsv": _through("orders.tsv", _SHUFFLE),
    "hashed-lineitem.tsv": _with_part_keys(lambda key: hashlib.sha1(key.encode()).hexdigest()),
    "prefixed-lineitem.tsv": _with_part_keys(lambda key: _PREFIX + key),
    "crlf-lineitem.tsv": _through("lineitem.tsv", "sed 's/$/\\r/' \"$1\""),
    "lineitem.tsv.gz": _through("lineitem.tsv", 'gzip < "$1"'),
    "prefixed-records.tsv": _through("records.tsv", f"sed 's|^|{_PREFIX}|' \"$1\" | cut -b -99"),
    "sorted-records.tsv": _through("records.tsv", 'sort -S 2G "$1"'),
    "skewed-numbers.txt": _make_skewed,
    "hot-key.tsv": _make_hot_key,
    "one-group.tsv": _scattered("hot\t{}", 50_000_000),
    "many-groups.tsv": _scattered("{}\t{}", 10_000_000),
    "50m-rows.tsv": _scattered("{}\trow {}", 50_000_000),
    "two-rows.tsv": lambda path: path.write_bytes(b"hot\ta\nhot\tb\n"),
}


def generate(names: Iterable[str]) -> None:
    """Create those of the named inputs that do not exist yet."""
    DATA.mkdir(parents=True, exist_ok=True)
    for name in names:
        if not (DATA / name).exists():
            print(f"generating {DATA / name}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=DATA) as scratch:
                GENERATORS[name](Path(scratch, name))
                Path(scratch, name).rename(DATA / name)
            os.sync()  # so that writeback does not compete with the first contender


def warm(names: Iterable[str]) -> None:
    """Read the named inputs into the page cache."""
    for path in (DATA / name for name in names):
        command = ["find", str(path), "-type", "f", "-exec", "cat", "{}", "+"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
