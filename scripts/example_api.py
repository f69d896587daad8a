#!/usr/bin/env python3
"""Prints the example of JSON Lines: half an hour of made-up calls to a shop's API.

scripts/example_api.py > pipelines/examples/api.jsonl
"""

import json
import random
from datetime import UTC, datetime, timedelta

START = datetime(2024, 3, 6, 12, tzinfo=UTC)
SECONDS = 30 * 60
CALLS = 300
# In these seconds the database is slow, and some calls fail.
OUTAGE = range(11 * 60, 18 * 60)

# Each route with its usual time in milliseconds. The braces stand for an id.
ROUTES = {"/products/{}": 20, "/search": 90, "/orders/{}": 45, "/checkout": 210}
PLANS = ["free", "free", "trade"]
TAGS = ["cached", "mobile", "retry"]


def call_at(second: int, chance: random.Random) -> dict[str, object]:
    [route] = chance.choices(list(ROUTES), weights=[5, 3, 2, 1])
    is_slow = second in OUTAGE
    ms = ROUTES[route] * chance.lognormvariate(0, 0.5) * (3 if is_slow else 1)
    has_failed = chance.random() < (0.2 if is_slow else 0.01)
    user = 1 + int(12 * chance.random() ** 2)
    return {
        "ts": f"{START + timedelta(seconds=second):%Y-%m-%dT%H:%M:%SZ}",
        "user": {"id": user, "plan": PLANS[user % len(PLANS)]},
        "path": route.format(chance.randint(1, 40)),
        "status": 503 if has_failed else 200,
        "ms": round(ms),
        "tags": [tag for tag in TAGS if chance.random() < 0.25],
    }


def main() -> None:
    chance = random.Random(1)
    for second in sorted(chance.sample(range(SECONDS), CALLS)):
        print(json.dumps(call_at(second, chance), separators=(",", ":")))


if __name__ == "__main__":
    main()
