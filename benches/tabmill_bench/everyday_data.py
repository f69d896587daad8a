"""The files that users have, made from TPC-H's rows: CSV with a header, JSON Lines and a log.

Each is the SQL that selects its rows, and DuckDB's options for writing them.
"""

from pathlib import Path

from .settings import DATA

SOURCES = ("lineitem.tsv", "orders.tsv")

_NAMES = (
    "orderkey partkey suppkey line qty price discount tax flag status ship due receipt how mode"
    " comment"
)
_ORDER_NAMES = "orderkey custkey state total day priority clerk urgency note"
_STATUS = "[200, 200, 200, 200, 304, 404, 500][1 + (hash(n) % 7)::INT]"
_MOMENT = "(TIMESTAMP '2024-03-01' + to_seconds(n // 3))"
_LINES = "HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01'"

# Each letter on the left becomes one of two or three bytes.
_FOREIGN = "translate({}, 'aeiouAEIOU', 'äéиø語ÄÉИØ文')"

_EVENT = {
    "ts": f"strftime({_MOMENT}, '%Y-%m-%dT%H:%M:%SZ')",
    "level": "['info', 'info', 'info', 'warn', 'error'][1 + n % 5]",
    "client": "{'id': partkey::INT, 'region': mode}",
    "req": (
        f"{{'method': 'GET', 'path': '/api/v1/items/' || suppkey, 'status': {_STATUS},"
        " 'ms': round(price::DOUBLE / 1000, 3)}"
    ),
    "msg": "comment",
    "tags": "[flag, status]",
}
_DEEP_CLIENT = "{'id': partkey::INT, 'trips': [{'by': {'mode': mode, 'days': [ship, due]}}]}"
_REQUEST_BACKWARDS = (
    f"{{'ms': round(price::DOUBLE / 1000, 3), 'status': {_STATUS},"
    " 'path': '/api/v1/items/' || suppkey, 'method': 'GET'}"
)


def _sales(changes: str = "") -> str:
    return f"SELECT * EXCLUDE n {changes and f'REPLACE ({changes})'} FROM sales ORDER BY hash(n)"


def _events(*forms: dict[str, str]) -> str:
    """Each row takes one of these forms, in no order that could be foreseen."""
    objects = [", ".join(f"'{key}': {value}" for key, value in form.items()) for form in forms]
    cases = " ".join(f"WHEN {at} THEN to_json({{{each}}})" for at, each in enumerate(objects))
    choice = f"CASE hash(n, 1) % {len(forms)} {cases} END"
    return f"SELECT ({choice})::VARCHAR FROM sales WHERE n < 2000000 ORDER BY n"


def _in_order(keys: str, **changes: str) -> dict[str, str]:
    return {key: changes.get(key, _EVENT[key]) for key in keys.split()}


def _log(page: str) -> str:
    line = (
        '10.%d.%d.%s - - [%s +0000] "GET /items/%s?page=%s HTTP/1.1" %d %d "https://example.org/%s"'
        ' "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/1%s.0"'
    )
    return (
        f"SELECT printf('{line}', partkey::INT % 256, partkey::INT // 256 % 256, line,"
        f" strftime({_MOMENT}, '%d/%b/%Y:%H:%M:%S'), suppkey, {page}, {_STATUS},"
        " price::DOUBLE::INT, replace(mode, ' ', ''), qty) FROM sales WHERE n < 2500000 ORDER BY n"
    )


FILES = {
    "sales.csv": (_sales(), "HEADER"),
    "orders.csv": ("FROM orders ORDER BY hash(orderkey)", "HEADER"),
    "quoted-sales.csv": (_sales(), "HEADER, FORCE_QUOTE *"),
    "multiline-sales.csv": (
        _sales("replace(replace(comment, '. ', '.' || chr(10)), 'final', '\"final\"') AS comment"),
        "HEADER",
    ),
    "foreign-sales.csv": (
        _sales(", ".join(f"{_FOREIGN.format(name)} AS {name}" for name in ("mode", "comment"))),
        "HEADER",
    ),
    "events.jsonl": (_events(_EVENT), _LINES),
    "shuffled-events.jsonl": (
        _events(
            _in_order("ts level client req msg tags", client=_DEEP_CLIENT),
            _in_order("tags req ts msg level", req=_REQUEST_BACKWARDS),
            _in_order("msg client level tags ts req", client=_DEEP_CLIENT, req=_REQUEST_BACKWARDS),
            _in_order("level req tags ts"),
        ),
        _LINES,
    ),
    "foreign-events.jsonl": (_events(_EVENT | {"msg": _FOREIGN.format("comment")}), _LINES),
    "site.log": (_log("line"), _LINES),
    "foreign-site.log": (_log(_FOREIGN.format("replace(how, ' ', '-')")), _LINES),
}


def _table(file: str, names: str) -> str:
    form = f"delim='\t', header=false, quote='', all_varchar=true, names={names.split()}"
    return f"read_csv('{DATA / file}', {form})"


def write(path: Path) -> None:
    """Make the file that `path` is named after. The SOURCES must exist."""
    import duckdb

    query, options = FILES[path.name]
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    database.execute(f"CREATE VIEW orders AS FROM {_table('orders.tsv', _ORDER_NAMES)}")
    database.execute(f"CREATE TABLE head AS FROM {_table('lineitem.tsv', _NAMES)} LIMIT 3000000")
    database.execute("CREATE VIEW sales AS SELECT *, rowid AS n FROM head")
    database.execute(f"COPY ({query}) TO '{path}' (FORMAT csv, {options})")
