#!/usr/bin/env python3
"""Prints the example access log: three days of made-up visits to a small shop.

    scripts/example_log.py > pipelines/examples/access.log

The addresses are from the ranges that RFC 5737 sets aside for documentation.
"""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

START = datetime(2024, 3, 4, tzinfo=UTC)
DAYS = 3
VISITS = 170

NETWORKS = ["192.0.2", "198.51.100", "203.0.113"]
AGENTS = ["Firefox/123.0", "Chrome/122.0", "Safari/17.3", "curl/8.5.0"]
REFERERS = ["-", "-", "https://search.example/", "https://news.example/bread"]
PRODUCTS = ["rye", "spelt", "wheat", "oats", "barley"]
DEAD_LINKS = ["/old-prices", "/favicon.ico", "/products/millet", "/wp-login.php"]


@dataclass
class Request:
    method: str
    path: str
    status: int


def skewed(items: list[str], chance: random.Random) -> str:
    """One of the items, with the first ones likeliest."""
    return items[int(len(items) * chance.random() ** 2)]


def requests_of_visit(chance: random.Random) -> list[Request]:
    """A visitor looks at some products, and may go on to buy."""
    requests = [Request("GET", "/", 200 if chance.random() < 0.8 else 304)]
    while chance.random() < 0.6:
        requests.append(Request("GET", f"/products/{skewed(PRODUCTS, chance)}", 200))
    if chance.random() < 0.3:
        requests.append(Request("GET", skewed(DEAD_LINKS, chance), 404))
    if len(requests) > 1 and chance.random() < 0.5:
        requests.append(Request("POST", "/cart", 200))
        if chance.random() < 0.6:
            requests.append(Request("POST", "/checkout", 200 if chance.random() < 0.8 else 500))
    return requests


def main() -> None:
    chance = random.Random(1)
    visitors = [f"{NETWORKS[number % 3]}.{10 + number}" for number in range(60)]
    lines: list[tuple[datetime, str]] = []
    for _ in range(VISITS):
        ip = skewed(visitors, chance)
        agent = skewed(AGENTS, chance)
        referer = skewed(REFERERS, chance)
        # The sum of two draws puts most visits around noon.
        hours = 24 * int(DAYS * chance.random()) + 12 * (chance.random() + chance.random())
        time = START + timedelta(seconds=int(3600 * hours))
        for request in requests_of_visit(chance):
            size = "-" if request.status == 304 else int(300 + 9000 * chance.random() ** 2)
            line = (
                f'{ip} - - [{time:%d/%b/%Y:%H:%M:%S %z}] "{request.method} {request.path} HTTP/1.1"'
                f' {request.status} {size} "{referer}" "{agent}"'
            )
            lines.append((time, line))
            referer = f"https://shop.example{request.path}"
            time += timedelta(seconds=2 + int(90 * chance.random()))
    for _, line in sorted(lines):
        print(line)


if __name__ == "__main__":
    main()
