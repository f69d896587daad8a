#!/usr/bin/env python3
"""Word count's reducer, written the way a Hadoop Streaming tutorial would."""

import itertools
import sys

pairs = (line.split("\t") for line in sys.stdin)
for word, group in itertools.groupby(pairs, lambda pair: pair[0]):
    print(f"{word}\t{sum(int(pair[1]) for pair in group)}")
