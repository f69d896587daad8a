"""Random typed expressions, each written once for Tabmill and once for DuckDB.

The SQL side has the stated differences built in: empty text is NULL, a comparison with NULL is
false, a division by zero is NULL, a time that the clocks show twice is the earlier one, and the
start of an hour that they show twice is never after the time itself.
"""

from dataclasses import dataclass

MACROS = [
    "CREATE MACRO txt(x) AS nullif(x, '')",
    "CREATE MACRO holds(x) AS coalesce(x, false)",
    """CREATE MACRO earlier(t) AS
        if((t - to_hours(1))::TIMESTAMP = t::TIMESTAMP, t - to_hours(1), t)""",
    """CREATE MACRO start_of(unit, t) AS date_trunc(unit, t)
        - to_hours((date_trunc(unit, t) > t)::INT)""",
    """CREATE MACRO lateness(unit, t) AS
        date_sub(unit, start_of(unit, t), date_trunc(unit, t))""",
]

WORDS = [
    "a",
    "b",
    "ab",
    "mill",
    "Mill",
    "é",
    "ß",
    "磨坊",
    "-",
    "/",
    " ",
    "%",
    "_",
    "it's",
    "7",
    "10",
]
REGEXES = ["a+", r"\d+", r"(\w)(\w)", "^.", "[^a-z]", r"l+\b", "(m|M)(i)?", r"\s*", "x*", "é|坊$"]
PATTERNS = ["%", "a%", "%l", "%il%", "_", "__%", "%a_b%", "m%l%", "%É%", "%!%%", "%-%/%"]
FORMATS = [
    "%Y-%m-%d %H:%M:%S",
    "%a %-d %b %y",
    "%j/%U/%V/%G/%u",
    "%I:%M %p %z",
    "%c %g %f",
    "%A %B",
]
UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]
TIME_PARTS = ["year", "quarter", "month", "week", "day", "isodow", "hour", "minute", "second"]
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Term:
    ours: str
    sql: str
    # For a number, the most digits before the point and after it. DuckDB has 38 in all.
    digits: int = 0
    places: int = 0


def same(form, *terms):
    """A form that is written alike in both."""
    return other(form, form, *terms)


def other(ours, sql, *terms):
    return Term(ours.format(*(t.ours for t in terms)), sql.format(*(t.sql for t in terms)))


def as_text(term):
    return Term(term.ours, f"txt({term.sql})")


def as_number(term, digits, places=0):
    return Term(term.ours, f"({term.sql})::DECIMAL({digits + places}, {places})", digits, places)


def as_condition(term):
    return Term(term.ours, f"holds({term.sql})")


def literal(text):
    quoted = "'" + text.replace("'", "''") + "'"
    return Term(quoted, quoted)


class Terms:
    """Each method draws a term of one type, which is nested at most `depth` deep."""

    def __init__(self, random):
        self.random = random

    def pick(self, depth, leaves, branches):
        return self.random.choice(
            branches if depth > 0 and self.random.random() < 0.85 else leaves
        )()

    def among(self, texts):
        return literal(self.random.choice(texts))

    def column(self, *names, sql="{}"):
        name = self.random.choice(names)
        return Term(name, sql.format(name))

    def small(self, least=-6):
        if least < 0 and self.random.random() < 0.3:
            return Term("k", "k::INT")
        return same(f"({self.random.randint(least, 8)})")

    def choice(self, draw, depth):
        """Returns a choice among two terms, and those."""
        one, two = draw(depth - 1), draw(depth - 1)
        condition = self.condition(depth - 1)
        form = self.random.choice(
            [
                "coalesce({0}, {1})",
                "nullif({0}, {1})",
                "least({0}, {1})",
                "greatest({0}, {1})",
                "if({2}, {0}, {1})",
                "case when {2} then {0} end",
                "case when {2} then {0} else {1} end",
                "case {0} when {1} then {1} else {0} end",
            ]
        )
        return same(form, one, two, condition), one, two

    def text(self, depth):
        def inner():
            return self.text(depth - 1)

        def of(form, *others):
            return lambda: as_text(same(form, inner(), *(draw() for draw in others)))

        def word():
            return self.among(WORDS)

        def regex():
            return self.among(REGEXES)

        def unit_of_time():
            return self.among(FORMATS)

        def second_item():
            ours = "json_extract_string({}, '$[1]')::text"
            sql = "json_extract_string(to_json({}), '$[1]')"
            return as_text(other(ours, sql, self.list(depth - 1)))

        leaves = [word, lambda: other("{}::text", "{}", self.column("s", "z"))]
        branches = [
            *(of(name + "({})") for name in ["lower", "upper", "trim", "ltrim", "rtrim"]),
            *(of(name + "({})") for name in ["md5", "sha256"]),
            *(of(name + "({}, {})", word) for name in ["trim", "ltrim", "rtrim"]),
            *(of(name + "({}, {})", self.small) for name in ["substr", "left", "right"]),
            *(of(name + "({}, {}, {})", self.small, word) for name in ["lpad", "rpad"]),
            of("substr({}, {}, {})", self.small, self.small),
            of("replace({}, {}, {})", word, lambda: self.among([*WORDS, ""])),
            of("split_part({}, {}, {})", lambda: self.among([*WORDS, ""]), self.small),
            of("concat({}, {})", inner),
            of("concat_ws('+', {}, {}, {})", inner, inner),
            of("({} || {})", inner),
            of("regexp_extract({}, {})", regex),
            of(r"regexp_extract({}, '(\w)(.)?', {})", lambda: same(self.random.choice("012"))),
            of(r"regexp_replace({}, {}, '<\0>')", regex),
            of("regexp_replace({}, {}, {}, 'gi')", regex, word),
            lambda: as_text(same("strftime({}, {})", self.time(depth - 1), unit_of_time())),
            lambda: same("dayname({})", self.time(depth - 1)),
            lambda: self.choice(self.text, depth)[0],
            second_item,
        ]
        return self.pick(depth, leaves, branches)

    def number(self, depth):
        def column():
            name = self.random.choice(["price", "rate", "n"])
            return as_number(Term(f"{name}::num", name), 7, 3)

        def constant():
            return as_number(same(f"({self.random.randint(-999, 999) / 10})"), 3, 1)

        def arithmetic():
            one, two = self.number(depth - 1), self.number(depth - 1)
            digits = max(one.digits, two.digits) + 1
            places = max(one.places, two.places)
            sign = self.random.choice(["+", "-", "*", "//", "%"])
            if one.digits + two.digits + one.places + two.places > 34:
                return one
            if sign == "*":
                digits = one.digits + two.digits
                places = one.places + two.places
            # DuckDB multiplies narrow decimals in 64 bits, and divides wide ones as floats.
            left, right = (f"({{{i}}} * 1{'0' * places}::HUGEINT)::HUGEINT" for i in range(2))
            sql = {
                "//": f"{left} // nullif({right}, 0)",
                "%": f"({left} % nullif({right}, 0))::DECIMAL(38, 0) * {10**-places:.{places}f}",
            }.get(sign, f"{{0}}::DECIMAL(38, {one.places}) {sign} {{1}}")
            if sign == "//":
                digits = one.digits + two.places + 1
                places = 0
            return as_number(other(f"({{0}} {sign} {{1}})", sql, one, two), digits, places)

        def of_one():
            x = self.number(depth - 1)
            rounded = f"round({{}}, {self.random.randint(-2, 3)})"
            form = self.random.choice(["abs({})", "(- {})", "floor({})", "ceil({})", rounded])
            wide = Term(x.ours, f"{x.sql}::DECIMAL(38, {x.places})")
            return as_number(same(form, wide), x.digits + 1, x.places)

        def chosen():
            def narrow(depth):
                x = self.number(depth)
                fits = x.digits <= 20 and x.places <= 9
                return as_number(x if fits else column(), 20, 9)

            return as_number(self.choice(narrow, depth)[0], 20, 9)

        def difference():
            unit = self.among(UNITS)
            form = "date_diff({0}, {1}, {2})"
            sql = form + " + lateness({0}, {1}) - lateness({0}, {2})"
            return as_number(other(form, sql, unit, self.time(depth - 1), self.time(depth - 1)), 12)

        def count(form, *draws):
            return lambda: as_number(same(form, *(draw(depth - 1) for draw in draws)), 12)

        branches = [
            *[arithmetic] * 8,
            *[of_one] * 3,
            chosen,
            count("length({})", self.text),
            count("strpos({}, {})", self.text, self.text),
            count("len({})", self.list),
            count(self.random.choice(TIME_PARTS) + "({})", self.time),
            difference,
            lambda: as_number(same("epoch_ms({})", self.time(depth - 1)), 14),
            lambda: as_number(
                other("epoch({})", "epoch_ms({}) * 0.001", self.time(depth - 1)), 11, 3
            ),
            lambda: as_number(other("try_cast(u as num)", "try_cast(u AS DECIMAL(9, 3))"), 6, 3),
        ]
        return self.pick(depth, [column, column, constant], branches)

    def rounded(self, depth):
        """A number that is rounded to 15 digits, and that DuckDB has only as a float."""
        one, two = self.number(depth), self.number(depth)
        positive = other("(abs({}) + 1.5)", "(abs({})::DOUBLE + 1.5)", one)
        small = Term("(rate % 5)", "(rate::DECIMAL(10, 3) % 5)")
        return self.random.choice(
            [
                other("{} / {}", "{}::DOUBLE / nullif({}, 0)", one, two),
                *(same(name + "({})", positive) for name in ["sqrt", "ln", "log10", "log2"]),
                same("exp({})", small),
                same("pow({}, {})", positive, small),
            ]
        )

    def time(self, depth):
        def shifted():
            unit = self.random.choice(UNITS)
            sign = self.random.choice("+-")
            form = f"({{}} {sign} interval ({{}}) {unit})"
            is_on_clock = UNITS.index(unit) >= UNITS.index("day")
            return other(form, f"earlier({form})" if is_on_clock else form, inner(), self.small())

        def inner():
            return self.time(depth - 1)

        def read_again():
            form = "strptime(strftime({}, '%d.%m.%Y %H:%M%z'), '%d.%m.%Y %H:%M%z')"
            return same(form, inner())

        def column():
            name = self.random.choice(["start", "stop"])
            return Term(f"{name}::time", f"{name}::TIMESTAMPTZ")

        leaves = [
            column,
            column,
            lambda: Term("time '2024-03-30 12:00'", "TIMESTAMPTZ '2024-03-30 12:00'"),
            lambda: Term("to_timestamp(n * 9000)", "to_timestamp(n::BIGINT * 9000)"),
            lambda: Term("epoch_ms(n * 777777)", "timezone('UTC', epoch_ms(n::BIGINT * 777777))"),
        ]
        branches = [
            shifted,
            shifted,
            read_again,
            lambda: other("date_trunc({}, {})", "start_of({}, {})", self.among(UNITS), inner()),
            lambda: self.choice(self.time, depth)[0],
        ]
        return self.pick(depth, leaves, branches)

    def list(self, depth):
        return self.random.choice(
            [
                same("string_split({}, {})", self.text(depth), self.among([*WORDS, ""])),
                same("regexp_extract_all({}, {})", self.text(depth), self.among(REGEXES[:7])),
            ]
        )

    def condition(self, depth):
        def inner():
            return as_condition(self.condition(depth - 1))

        def operand():
            return self.random.choice([self.text, self.number, self.time])

        def negated_or_not(form, *terms):
            test = as_condition(same(form.replace("NOT ", ""), *terms))
            if self.random.random() < 0.5:
                return test
            return Term(same(form, *terms).ours, f"(NOT {test.sql})")

        def compared(one, two):
            sign = self.random.choice(COMPARISONS)
            if sign == "!=":
                return other("({} != {})", "(NOT holds({} = {}))", one, two)
            return as_condition(same(f"({{}} {sign} {{}})", one, two))

        def of_one_type(test, count):
            draw = operand()
            return test(*(draw(depth - 1) for _ in range(count)))

        def untyped():
            """Two fields compare as numbers if both are numbers."""
            sign = self.random.choice(["=", "<", ">="])
            numbers = f"try_cast(u AS DOUBLE) {sign} try_cast(n AS DOUBLE)"
            return Term(f"(u {sign} n)", f"holds(coalesce({numbers}, u {sign} n))")

        def of_text(form, draw):
            return lambda: negated_or_not(form, self.text(depth - 1), draw())

        def function(name):
            return lambda: same(name + "({}, {})", self.text(depth - 1), self.among(WORDS))

        def words():
            return same("{}, {}, {}", *(self.among(WORDS) for _ in range(3)))

        leaves = [
            untyped,
            lambda: compared(Term("price", "price::DECIMAL(10, 3)"), self.number(0)),
            lambda: compared(self.column("s", "z"), self.among(WORDS)),
            lambda: negated_or_not("({} NOT in (1, -2, 3.0))", Term("k", "k::INT")),
        ]
        branches = [
            *[lambda: of_one_type(compared, 2)] * 3,
            lambda: of_one_type(lambda *t: negated_or_not("({} NOT between {} and {})", *t), 3),
            lambda: of_one_type(lambda *t: negated_or_not("({} NOT in ({}, {}))", *t), 3),
            lambda: of_one_type(lambda t: negated_or_not("({} is NOT null)", t), 1),
            of_text("({} NOT in ({}))", words),
            of_text("({} NOT like {} escape '!')", lambda: self.among(PATTERNS)),
            of_text("({} NOT ilike {})", lambda: self.among(PATTERNS)),
            lambda: as_condition(same("({} like {} || '%')", self.text(depth - 1), self.text(0))),
            lambda: other(
                "({} ~ 'l+|é')", "holds(regexp_matches({}, 'l+|é'))", self.text(depth - 1)
            ),
            *(function(name) for name in ["contains", "starts_with", "ends_with"]),
            lambda: same("regexp_matches({}, {})", self.text(depth - 1), self.among(REGEXES)),
            lambda: same("list_contains({}, {})", self.list(depth - 1), self.among(WORDS)),
            lambda: same("({} and {})", inner(), inner()),
            lambda: same("({} or {})", inner(), inner()),
            lambda: same("(not {})", inner()),
        ]
        return self.pick(depth, leaves, branches)
