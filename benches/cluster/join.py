#!/usr/bin/env python3
"""The mapper and the reducer of a repartition join, in the manner of a tutorial."""

import itertools
import os
import sys


def mapper() -> None:
    is_order = "orders" in os.environ["mapreduce_map_input_file"]  # noqa: SIM112
    tag, column = ("O", 4) if is_order else ("L", 5)
    for line in sys.stdin:
        fields = line.split("\t")
        print(f"{fields[0]}\t{tag}\t{fields[column]}")


def reducer() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for order, group in itertools.groupby(rows, lambda row: row[0]):
        values: dict[str, list[str]] = {"L": [], "O": []}
        for _, tag, value in group:
            values[tag].append(value)
        for price, date in itertools.product(values["L"], values["O"]):
            print(f"{order}\t{price}\t{date}")


{"map": mapper, "reduce": reducer}[sys.argv[1]]()
