"""Compare random expressions over random rows with DuckDB, and rounded numbers with Python's.

Usage: compare.py TABMILL [FIRST..END], where the range is that of the seeds.
"""

import csv
import decimal
import json
import math
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb
from terms import MACROS, WORDS, Terms

# More than two batches, of which some can be worked out in fixed point and some cannot.
ROWS = 300
TERMS_OF_EACH_TYPE = 8
DEPTH = 3
ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata"]
# The clocks of two of those zones are changed near these times.
CHANGES = ["2024-03-10T07", "2024-03-31T01", "2024-10-27T01", "2024-11-03T06", "2024-12-31T23"]


def random_row(draw, number):
    def time():
        near = datetime.fromisoformat(draw.choice(CHANGES)).replace(tzinfo=UTC)
        seconds = draw.randint(-(10 ** draw.randint(3, 8)), 10 ** draw.randint(3, 8))
        return (near + timedelta(seconds=seconds, milliseconds=draw.choice([0, 250]))).isoformat()

    def text():
        return "".join(draw.choices(WORDS, k=draw.randint(1, 5)))

    row = {
        "price": f"{draw.randint(-999_999, 999_999) / 100:.2f}",
        "rate": str(round(draw.uniform(-50, 50), draw.randint(0, 3))),
        "n": str(draw.choice([0, 7, 10, draw.randint(-9999, 9999)])),
        "k": str(draw.randint(-4, 6)),
        "s": text(),
        "z": draw.choice([text(), draw.choice(WORDS)]),
        "u": draw.choice(["7", "7.0", "-12.5", "100", "x", "n/a"]),
        "start": time(),
        "stop": time(),
    }
    if number > ROWS // 2:
        row = {name: "" if draw.random() < 0.15 else value for name, value in row.items()}
    if number == ROWS - 1:
        row["price"] = "1.5e2"
    return {"id": str(number), **row}


def write_table(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], quoting=csv.QUOTE_MINIMAL)
        writer.writeheader()
        writer.writerows(rows)


def run(tabmill, table, *flags):
    """The rows of a filter, each as an object of texts."""
    command = [tabmill, "run", "filter", table, "-q", "--to=jsonl", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def same_time(ours, microseconds, zone):
    time = datetime.fromisoformat(ours)
    wanted = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=microseconds)
    return time == wanted and time.utcoffset() == wanted.astimezone(ZoneInfo(zone)).utcoffset()


# For each type: how DuckDB's value is fetched, and whether our text agrees with it.
TYPES = {
    "text": ("{}", lambda ours, theirs, _: ours == theirs),
    "number": ("{}", lambda ours, theirs, _: Decimal(ours) == theirs),
    "rounded": ("{}", lambda ours, theirs, _: math.isclose(float(ours), theirs, rel_tol=1e-13)),
    "time": ("epoch_us({})", same_time),
    "condition": ("{}", lambda ours, theirs, _: ours == str(theirs).lower()),
    "list": ("{}", lambda ours, theirs, _: json.loads(ours) == [item or "" for item in theirs]),
}


class Case:
    """One table, in one zone."""

    def __init__(self, tabmill, table, seed):
        self.draw = random.Random(seed)
        self.terms = Terms(self.draw)
        self.rows = [random_row(self.draw, number) for number in range(ROWS)]
        self.zone = ZONES[seed % len(ZONES)]
        self.seed = seed
        write_table(table, self.rows)
        self.ours = lambda *flags: run(tabmill, table, f"--zone={self.zone}", *flags)

        self.database = duckdb.connect()
        self.database.execute(f"SET TimeZone = '{self.zone}'")
        self.database.execute(f"CREATE TABLE t AS FROM read_csv('{table}', all_varchar=true)")
        for macro in MACROS:
            self.database.execute(macro)

    def theirs(self, query):
        return self.database.execute(query).fetchall()

    def difference(self, term, details):
        return f"seed {self.seed}, {self.zone}: {term.ours}\n  SQL: {term.sql}\n  {details}"

    def derived_columns(self):
        kinds = [kind for kind in TYPES for _ in range(TERMS_OF_EACH_TYPE)]
        terms = [getattr(self.terms, kind)(self.draw.randint(1, DEPTH)) for kind in kinds]
        found = self.ours(*(f"--derive=c{at} = {term.ours}" for at, term in enumerate(terms)))
        assert len(found) == ROWS
        for at, (kind, term) in enumerate(zip(kinds, terms, strict=True)):
            fetch, agrees = TYPES[kind]
            wanted = self.theirs(f"SELECT {fetch.format(term.sql)} FROM t ORDER BY id::INT")
            for row, result, (theirs,) in zip(self.rows, found, wanted, strict=True):
                ours = result[f"c{at}"]
                is_missing = theirs is None
                if (ours == "") != is_missing or not (
                    is_missing or agrees(ours, theirs, self.zone)
                ):
                    yield self.difference(term, f"{row}\n  we give {ours!r}, DuckDB {theirs!r}")
                    break

    def conditions(self):
        term = self.terms.condition(DEPTH)
        ours = [row["id"] for row in self.ours(f"--where=({term.ours})")]
        theirs = [
            id for (id,) in self.theirs(f"SELECT id FROM t WHERE {term.sql} ORDER BY id::INT")
        ]
        if ours != theirs:
            yield self.difference(term, f"the rows {set(ours) ^ set(theirs)} differ")

    def unnested_rows(self):
        term = self.terms.list(DEPTH - 1)
        rows = self.ours(f"--derive=item = unnest({term.ours})", "--derive=twice = item || item")
        ours = sorted((row["id"], row["item"], row["twice"]) for row in rows)
        unnested = f"SELECT id, unnest({term.sql}) AS item FROM t"
        items = f"SELECT id, coalesce(item, '') AS item FROM ({unnested})"
        if ours != sorted(self.theirs(f"SELECT id, item, item || item FROM ({items})")):
            yield self.difference(term, "its items differ")


def rounded_once(tabmill, table, seed):
    """A float cannot show whether the 15th digit is right, but Python's decimals can."""
    draw = random.Random(seed)

    def number(least, most):
        digits = draw.randint(1, 20)
        return Decimal(draw.randrange(1, 10**digits)).scaleb(draw.randint(least, most) - digits)

    with decimal.localcontext(prec=80):
        near_one = [1 + draw.choice([-1, 1]) * number(-40, -1) for _ in range(20)]
        bases = [number(-30, 30) for _ in range(80)] + near_one
        pairs = [(x, draw.choice([-1, 1]) * number(-3, 1)) for x in bases]
        write_table(table, [{"x": x, "y": y} for x, y in pairs])
        functions = {
            "x / y": lambda x, y: x / y,
            "sqrt(x)": lambda x, _: x.sqrt(),
            "ln(x)": lambda x, _: x.ln(),
            "log10(x)": lambda x, _: x.log10(),
            "log2(x)": lambda x, _: x.ln() / Decimal(2).ln(),
            "exp(y * 500)": lambda _, y: (y * 500).exp(),
            "pow(x * 1e-50, y)": lambda x, y: (x * Decimal("1e-50")) ** y,
            "pow(x, y / 16)": lambda x, y: x ** decimal.Context(prec=15).divide(y, 16),
        }
        rows = run(tabmill, table, *(f'--derive="{text}" = {text}' for text in functions))
        for text, function in functions.items():
            for (x, y), row in zip(pairs, rows, strict=True):
                wanted = decimal.Context(prec=15).plus(function(x, y))
                if Decimal(row[text]) != wanted:
                    yield f"seed {seed}: {text} of {x} and {y} is {wanted}, not {row[text]}"


def main():
    tabmill = sys.argv[1]
    first, end = map(int, (sys.argv[2:] or ["0..60"])[0].split(".."))
    differences = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "rows.csv")
        for seed in range(first, end):
            case = Case(tabmill, table, seed)
            differences += [*case.derived_columns(), *case.conditions(), *case.unnested_rows()]
            differences += rounded_once(tabmill, table, seed)
    count = (end - first) * (len(TYPES) * TERMS_OF_EACH_TYPE + 2)
    print(*differences, f"{count} expressions, {len(differences)} differences", sep="\n")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
