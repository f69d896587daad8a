#!/usr/bin/env python3
"""Word count's mapper, written the way a Hadoop Streaming tutorial would."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
