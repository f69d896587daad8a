#!/usr/bin/env python3
"""The mapper and the reducer of a group by, as a Hadoop Streaming tutorial would write them."""

import itertools
import sys


def mapper() -> None:
    for line in sys.stdin:
        fields = line.split("\t")
        print(f"{fields[1]}\t{fields[4]}")


def reducer() -> None:
    pairs = (line.split("\t") for line in sys.stdin)
    for part, group in itertools.groupby(pairs, lambda pair: pair[0]):
        quantities = [int(pair[1]) for pair in group]
        print(f"{part}\t{len(quantities)}\t{sum(quantities)}")


{"map": mapper, "reduce": reducer}[sys.argv[1]]()
