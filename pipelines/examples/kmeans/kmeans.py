"""The tasks of one round of k-means. The first argument names the role.

Sums are decimals, and so exact. The centres thus do not depend on how the points are split.
"""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import groupby
from pathlib import Path

Point = list[Decimal]


def number(text: str) -> Decimal:
    with suppress(InvalidOperation):
        if (value := Decimal(text)).is_finite():
            return value
    sys.exit(f"{text!r} is no number; the files have tabs between coordinates, and no header")


def named_points(lines: Iterable[str]) -> Iterator[tuple[str, Point]]:
    for line in lines:
        name, *coordinates = line.split()
        yield name, [number(text) for text in coordinates]


def read_centres(folder: str) -> dict[str, Point]:
    """In every round, `$(previous)` is a folder of parts."""
    lines = []
    for part in Path(folder).glob("part-*"):
        lines += part.read_text().splitlines()
    return dict(sorted(named_points(filter(str.strip, lines))))


def write(name: str, numbers: Sequence[Decimal]) -> None:
    print(name, *numbers, sep="\t")


def assign(centres: dict[str, Point]) -> None:
    """Adds each point to its nearest centre, and writes the count and the sums for each centre."""
    totals: dict[str, Point] = {}
    for line in filter(str.strip, sys.stdin):
        point = [number(text) for text in line.split()]
        if {len(centre) for centre in centres.values()} != {len(point)}:
            sys.exit(f"each centre needs a name and {len(point)} coordinates, as {line!r} has")
        nearest = min(centres, key=lambda name: math.dist(centres[name], point))
        counted = [Decimal(1), *point]
        so_far = totals.get(nearest, [Decimal(0)] * len(counted))
        totals[nearest] = [a + b for a, b in zip(so_far, counted, strict=True)]
    for name, total in totals.items():
        write(name, total)


def average() -> None:
    """Turns the mappers' counts and sums into the mean of each cluster."""
    for name, rows in groupby(named_points(sys.stdin), key=lambda row: row[0]):
        columns = zip(*(total for _, total in rows), strict=True)
        count, *sums = (sum(column, Decimal(0)) for column in columns)
        write(name, [round(total / count, 4) for total in sums])


def compare(centres: dict[str, Point]) -> None:
    """Counts the centres that have moved. One that got no point stays where it was."""
    means = dict(named_points(sys.stdin))
    moved = sum(centres[name] != mean for name, mean in means.items())
    print(f"reporter:counter:k-means,moved,{moved}", file=sys.stderr)
    for name, centre in centres.items():
        write(name, means.get(name, centre))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["assign", folder]:
            assign(read_centres(folder))
        case ["average"]:
            average()
        case ["compare", folder]:
            compare(read_centres(folder))
        case _:
            sys.exit("usage: kmeans.py assign FOLDER | average | compare FOLDER")
