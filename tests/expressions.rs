//! `--derive`, and expressions in `--where`. `make test-duckdb` tries many more of their values.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

const SALES: &str = "item,price,qty,cost,note
pen,0.1,3,0.05,
ink,19.99,10,25,Tom and Jerry
pad,5,0,2.5,qty
cap,,2,1,x
";

const EVENTS: &str = r#"{"id":"a","price":9,"cost":10,"t":{"start":1,"end":3.5},"tags":["x","y\tz",7]}
{"id":"b","price":30,"cost":4,"t":null,"tags":[],"user-agent":"curl"}
"#;

const LOG: &str = r#"10.0.0.1 - - [31/Mar/2024:00:30:00 +0000] "GET /a?q=x%0Ay HTTP/1.1" 200 12 "-" "bot"
10.9.0.2 - - [31/Mar/2024:01:30:00 +0000] "GET /b HTTP/1.1" 404 - "-" "curl"
"#;

fn tables() -> Sandbox {
    Sandbox::with(&[
        ("s.csv", SALES),
        ("e.jsonl", EVENTS),
        ("a.log", LOG),
        ("n.tsv", "2\t3\n10\t1\n"),
    ])
}

/// Quotes a text for the shell.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Checks the value of each expression in the row of `ink`.
#[track_caller]
fn values_are(flags: &str, cases: &[(&str, &str)]) {
    let sandbox = tables();
    for (expression, wanted) in cases {
        let derive = quoted(&format!("x = {expression}"));
        let filter = format!("mr-filter map --format csv --where 'item = ink' {flags} --select x");
        sandbox.prints(&format!("{filter} --derive {derive} < s.csv"), format!("{wanted}\n"));
    }
}

/// Checks which items each condition keeps, with no warning.
#[track_caller]
fn items_are(cases: &[(&str, &str)]) {
    let sandbox = tables();
    for (condition, wanted) in cases {
        let filter =
            format!("tabmill run filter s.csv --select item --where {}", quoted(condition));
        sandbox
            .prints_calmly(&format!("{filter} | tail -n +2 | paste -sd,"), &format!("{wanted}\n"));
    }
}

#[test]
fn the_example_of_each_function_gives_its_result() {
    let sandbox = Sandbox::new();
    let listing = sandbox.stdout("tabmill functions");
    for function in expr::GROUPS.iter().flat_map(|group| group.functions) {
        let (example, result) = function.example;
        assert!(example.contains(&format!("{}(", function.name)), "{example}");
        assert!(listing.contains_str(function.usage()) && listing.contains_str(example));
        let derive = quoted(&format!("x = {example}"));
        let rows = sandbox.stdout(&format!("echo 1 | mr-filter map --derive {derive} --select x"));
        assert_eq!(rows.to_string().lines().collect::<Vec<_>>().join(", "), result);
    }
    sandbox.prints("tabmill functions CIDR | cut -c1-12 | head -2", "URLs, networ\n  in_network\n");
    sandbox.fails("tabmill functions nothing-at-all", 1, &["no function mentions"]);
}

#[test]
fn arithmetic_is_exact_at_any_size() {
    values_are(
        "",
        &[
            ("price * qty - 0.9", "199"),
            ("-2 * 3 + 10 % 4 - -qty", "6"),
            ("9223372036854775807 + qty", "9223372036854775817"),
            (
                "price * 9999999999999999 * 9999999999999999",
                "1998999999999999600200000000000019.99",
            ),
            ("(qty * 1e40 + 7) % 10", "7"),
            ("-7.5 // (qty - 8)", "-3"),
            ("-7.5 % (qty - 8)", "-1.5"),
            ("2 / -(qty - 7)", "-0.666666666666667"),
            ("qty / 0", ""),
            ("qty % 0", ""),
            ("round(-cost, -1)", "-30"),
            ("round(1e45 + qty * 0.05)", "1000000000000000000000000000000000000000000001"),
            ("floor(-1e-50 * qty)", "-1"),
            ("pow(1.05, qty * 3)", "4.32194237515066"),
            ("pow(-qty, -3)", "-0.001"),
            ("pow(qty - 7, 50)", "717897987691852588770249"),
            ("pow(0, -qty)", ""),
            ("ln(qty / 10)", "0"),
            ("price::integer", "20"),
        ],
    );
}

#[test]
fn numbers_in_fixed_point_agree_with_those_that_do_not_fit_it() {
    // One number with an exponent takes its whole batch the long way.
    let rows: String = (0..1000_i64)
        .map(|n| format!("{}\t{}.{:02}\n", n % 3, n.pow(6) % 99_999_999_999 - 500, n % 100))
        .collect();
    let sandbox = Sandbox::with(&[("plain", &rows), ("long", &rows.replace('\n', "e0\n"))]);
    let flags = "--derive 'a = #2 * #2 - #1' --derive 'b = a * #2' --where 'a > #2 + 250000'";
    for call in ["filter --select a,b", "groupby --key 1 --agg sum:a,avg:b,sum:2,max:a"] {
        let wanted = sandbox.stdout(&format!("tabmill run {call} long {flags}"));
        sandbox.prints(&format!("tabmill run {call} plain {flags}"), wanted);
    }
}

#[test]
fn a_value_is_converted_where_an_operator_asks() {
    values_are(
        "",
        &[
            ("split_part('a-07', '-', 2) + qty", "17"),
            ("lpad(qty * 2, 4, '0')", "0020"),
            ("qty::num || ''", ""),
            ("concat(qty::num, '', true)", "10true"),
            ("qty < cost", "true"),
            ("qty::text < '9'", "true"),
            ("qty < item", "true"),
            ("greatest(qty, '9')", "9"),
            ("greatest(qty, price)", "19.99"),
            ("coalesce(try_cast(note as time), 'never')", "never"),
            ("if(qty > 5, 'yes', 'no')::boolean::num", "1"),
            ("case qty when 1 then 'one' when 10 then 'ten' end", "ten"),
            ("CASE WHEN \"QTY\" Is Not Null THEN #1 END", "ink"),
            ("len(item) + len('[1,2]') + length(#last)", "21"),
        ],
    );
    let sandbox = Sandbox::with(&[("de.csv", "a;b\n1.234,5;NA\n0,5;2\n")]);
    let flags =
        "--thousands . --null NA --derive 'x = trim(a) * 1.5' --derive \"y = coalesce(b, 'NA')\"";
    sandbox.prints(
        &format!("tabmill run groupby de.csv {flags} --key y --agg sum:x"),
        "y\tsum_x\n2\t0.75\nNA\t1851.75\n",
    );
}

#[test]
fn times_follow_the_clocks_of_the_zone() {
    values_are(
        "--zone Europe/Berlin",
        &[
            ("'2024-03-30 12:00' + interval 1 day", "2024-03-31T12:00:00+02:00"),
            ("'2024-03-30 12:00' + interval 24 hour", "2024-03-31T13:00:00+02:00"),
            ("interval (qty / 10) month + date '2024-01-31'", "2024-02-29T00:00:00+01:00"),
            ("'2024-01-02' - interval '1 day 1.5 hours'", "2023-12-31T22:30:00+01:00"),
            ("extract(hour from to_timestamp(qty))", "1"),
            ("'2024-06-01T23:30:00Z'::date", "2024-06-02T00:00:00+02:00"),
            (
                "strftime(strptime('1 Jul 10:00 +05:30', '%d %b %H:%M %z'), '%Y %H %Z')",
                "1900 05 Europe/Berlin",
            ),
            ("epoch(strptime('1970 00Z', '%Y %H%z'))", "0"),
        ],
    );
    let sandbox = tables();
    let run =
        "tabmill run groupby a.log --format access-log --zone Europe/Berlin --derive 'at = time'";
    sandbox.stdout(&format!("{run} --key at --agg max:at -o local"));
    let wanted = "2024-03-31T03:30:00+02:00\t3\n";
    sandbox.prints("tabmill run groupby local --derive 'h = hour(at)' --where 'h > 1' --key max_at,h | cut -f1,2", wanted);
}

#[test]
fn buckets_have_any_length() {
    let sandbox = Sandbox::with(&[("t.csv", "at\n2024-11-03T06:44:59.5Z\n")]);
    for (suffix, in_utc, in_new_york) in [
        ("second", "2024-11-03T06:44:59Z", "2024-11-03T01:44:59-05:00"),
        ("15s", "2024-11-03T06:44:45Z", "2024-11-03T01:44:45-05:00"),
        ("5m", "2024-11-03T06:40:00Z", "2024-11-03T01:40:00-05:00"),
        ("6h", "2024-11-03T06:00:00Z", "2024-11-03T00:00:00-04:00"),
        ("week", "2024-10-28T00:00:00Z", "2024-10-28T00:00:00-04:00"),
        ("quarter", "2024-10-01T00:00:00Z", "2024-10-01T00:00:00-04:00"),
        ("year", "2024-01-01T00:00:00Z", "2024-01-01T00:00:00-05:00"),
    ] {
        let run = format!("tabmill run distinct t.csv --key at:{suffix}");
        sandbox.prints(&run, format!("at\n{in_utc}\n"));
        sandbox.prints(&format!("{run} --zone America/New_York"), format!("at\n{in_new_york}\n"));
    }
}

#[test]
fn a_name_that_ends_like_a_bucket_is_still_a_name() {
    let sandbox = Sandbox::with(&[
        ("l.csv", "load:5m,load\n10,1\n9,2\n"),
        ("l.jsonl", "{\"sales:year\":7}\n"),
    ]);
    sandbox.prints(
        "tabmill run groupby l.csv --where 'load:5m > 9' --key load:5m",
        "load:5m\tcount\n10\t1\n",
    );
    sandbox.prints("tabmill run sort l.csv --by load:5m:num | cut -f2", "load\n2\n1\n");
    sandbox.prints("tabmill run groupby l.jsonl --key sales:year --agg sum:sales:year", "7\t7\n");
    sandbox.prints("mr-filter map --format jsonl --select sales:year < l.jsonl", "7\n");
}

#[test]
fn logic_has_two_values() {
    items_are(&[
        ("(price != 5)", "pen,ink,cap"),
        ("not price > 1", "pen,cap"),
        ("note not in ('x', 'qty')", "pen,ink"),
        ("note not like '%y'", "pen,cap"),
        ("price not between 1 and 10", "pen,ink,cap"),
        ("not contains(note, 'q')", "pen,ink,cap"),
        ("(note = '')", "pen"),
        ("note in ('', 'x')", "pen,cap"),
        ("(note = null)", ""),
        ("qty in (cost * 2, 3)", "pen,cap"),
        ("note !~ 'y$'", "pen,cap"),
    ]);
}

#[test]
fn the_short_form_holds_unless_an_expression_is_meant() {
    items_are(&[
        ("note = Tom and Jerry", "ink"),
        ("note != salt and price", "pen,ink,pad,cap"),
        ("note = 'qty'", "pad"),
        ("note != cats or 'dogs'", "pen,ink,pad,cap"),
        ("item > i / j", "pen,ink,pad"),
        ("item > d", "pen,ink,pad"),
        ("item > 2024-01-01", "pen,ink,pad,cap"),
        ("note ~ ^$", "pen"),
        ("3 > 2", "pen,ink"),
        ("price > cost", "pen,pad"),
        ("2 <= #4 * 2", "pen,ink,pad"),
        ("qty > 2 * 4", "ink"),
        ("qty:num = cost * 2", "cap"),
        ("price*qty > 100", "ink"),
        ("qty-cost > 2", "pen"),
        ("9 < qty", "ink"),
        ("lower(note) = 'x'", "cap"),
        ("item = 'pen' or item = 'ink'", "pen,ink"),
        ("qty = 3 and note is null", "pen"),
        ("item ~ '^p' and qty = 0", "pad"),
        ("qty > 0 and item like 'c%'", "cap"),
    ]);

    let sandbox = Sandbox::with(&[("odd.csv", "a-b,len(x),price (usd),a,b,x\n1,2,3,9,1,xyz\n")]);
    for condition in ["a-b = 1", "len(x) = 2", "price (usd) = 3", "a - b = 8"] {
        sandbox.prints(
            &format!("tabmill run filter odd.csv --select a --where '{condition}'"),
            "a\n9\n",
        );
    }
}

#[test]
fn a_text_that_may_be_meant_otherwise_gives_a_warning() {
    let sandbox = tables();
    for (condition, words) in [
        ("note = qty", "(note = qty)"),
        ("2 != cost * 2", "(#2 != cost * 2)"),
        ("price > \"cost\"", "(price > cost)"),
        ("price > cots", "names no column"),
        ("price > (cost", "names no column"),
        ("qty = 3 and note iz null", "since it is no expression"),
        ("2 > 1 and 3 = 0", "the column is #2"),
        ("item = 'pen' && note = 'x'", "write and"),
        ("item = 'pen', 'ink'", "since it is no expression"),
        ("price > 100 - 95", "(price > 100 - 95)"),
        ("qty = 3 or 10", "(qty in (3, 10))"),
        ("price != NULL", "(price is not null)"),
        ("note = 'it''s'", "in parentheses"),
    ] {
        sandbox.warns(&format!("tabmill run filter s.csv --where {}", quoted(condition)), &[words]);
    }
    sandbox.warns("mr-filter map --format jsonl --where 'id = cost' < e.jsonl", &["(id = cost)"]);
    let carets = "tabmill run filter s.csv --where '2 > 1 and 3 = 0' 2>&1 >/dev/null | tail -n 2";
    sandbox.prints(carets, "  2 > 1 and 3 = 0\n  ^\n");
    sandbox.warns("tabmill run sort s.csv --derive 'x = greatest(price, cost)' --by x", &["x:num"]);
}

#[test]
fn the_keys_of_json_are_columns_if_some_row_has_them() {
    let sandbox = tables();
    for (condition, wanted) in [
        ("price > cost", "b"),
        ("id < az", "a"),
        ("user-agent = curl", "b"),
        ("price-cost < 0", "a"),
        ("len(tags) = 3", "a"),
    ] {
        let flags = format!("--where '{condition}' --select id");
        sandbox.prints(&format!("tabmill run filter e.jsonl {flags}"), format!("{wanted}\n"));
        sandbox.prints(
            &format!("mr-filter map --format jsonl {flags} < e.jsonl"),
            format!("{wanted}\n"),
        );
    }
    sandbox.fails(
        "tabmill run filter e.jsonl --derive 'x = t.strat'",
        2,
        &["`t.start`", "\n      ^^^^^^^"],
    );
    sandbox.fails("tabmill run filter e.jsonl --where 'id = a or id = b'", 2, &["write 'a'"]);
}

#[test]
fn a_mistake_is_shown_in_its_place() {
    let sandbox = tables();
    let message =
        sandbox.fails("tabmill run filter s.csv --derive '磨坊 = 1 + prise'", 2, &["`price`"]);
    assert!(message.ends_with("\n  磨坊 = 1 + prise\n             ^^^^^\n"), "{message}");
    for (expression, words) in [
        ("lowr(item)", "did you mean `lower`"),
        ("sum(qty)", "--agg sum:COL"),
        ("left(item)", "too few arguments for left(text, count)"),
        ("qty +", "a value is missing at the end"),
        ("(qty", "closing parenthesis"),
        ("'pen", "quote is not closed"),
        ("qty ^ 2", "pow(x, y)"),
        ("1 < qty < 5", "two sides"),
        ("qty::numb", "a type"),
        ("'one' * qty", "`one` is not a number"),
        ("year(qty * 2)", "to_timestamp"),
        ("note::time - cost::time", "date_diff"),
        ("not qty * 2", "a condition is needed"),
        ("interval 1 day", "added to a time"),
        ("left(item, 1.5)", "whole number"),
        ("item ~ note", "same in all rows"),
        ("regexp_extract(item, '(')", "unclosed group"),
        ("regexp_extract(item, 'a', 1)", "from 0 to 0"),
        ("date_trunc('fortnight', note)", "the unit must be"),
        ("strftime(note, '%Q')", "unknown code %Q"),
        ("in_network(note, '10.0.0.0/33')", "10.0.0.0/8"),
        ("upper(unnest(note))", "all of a --derive"),
        ("#9", "no column 9"),
        ("$2 * 3", "as in #2"),
        ("log(qty)", "log10 or ln"),
        ("unit price * 2", "double quotes"),
        ("note >= 2024-03-01", "a date goes in single quotes"),
        ("json_extract_string(note, '$.a[x]')", "a path is"),
        ("x", "no column `x`"),
    ] {
        let derive = quoted(&format!("x = {expression}"));
        sandbox.fails(&format!("tabmill run filter s.csv --derive {derive}"), 2, &[words, "^"]);
        sandbox.fails(
            &format!("mr-filter map --format csv --derive {derive} < s.csv"),
            2,
            &[words],
        );
    }
    sandbox.fails("tabmill run filter s.csv --derive 'price * 2'", 2, &["NAME = EXPR"]);
    sandbox.fails("tabmill run filter s.csv --derive $'x = \\e[2J'", 2, &["\\u{1b}[2J"]);
}

#[test]
fn a_likely_slip_is_refused_with_its_way_out() {
    let sandbox = tables();
    for (call, status, words) in [
        ("filter s.csv --where 'note >= 2024-03-01 and qty > 0'", 2, "single quotes"),
        ("filter s.csv --where '5 < price < 20'", 2, "two sides"),
        ("groupby s.csv --derive 'big = qty > 2' --agg sum:big", 2, "::num"),
        ("groupby s.csv --key 'upper(item)'", 1, "--derive"),
        ("groupby a.log --format access-log --key time:2d", 1, ":15s"),
        ("groupby e.jsonl --derive 'i = unnest(tags)' --key i.sku", 2, "(i, '$.sku')"),
        ("groupby e.jsonl --derive 't.end = 0' --key t", 2, "holds the derived column t.end"),
        ("filter e.jsonl --derive 't = 1' --derive 'y = t.end'", 2, "within the derived column t"),
        ("filter n.tsv --format logfmt --derive '\"e f\" = 1'", 2, "no key of logfmt"),
        (
            "filter n.tsv --no-header --columns a-b,c --derive 'x = a-b'",
            2,
            "`a-b` goes in double quotes",
        ),
    ] {
        sandbox.fails(&format!("tabmill run {call}"), status, &[words]);
    }
}

#[test]
fn a_derived_boolean_is_compared_as_one() {
    let sandbox = tables();
    for condition in ["big = TRUE", "big = 1", "big != false"] {
        let flags = format!("--derive 'big = qty > 5' --where '{condition}' --select item");
        sandbox.prints(&format!("tabmill run filter s.csv {flags}"), "item\nink\n");
    }
}

#[test]
fn a_value_is_extracted_from_json() {
    let json = r#"'{"a":[1,{"b.c":"x\u0041"}], "n":null, "q":2.50}'"#;
    for (path, wanted) in [
        ("q", "2.50"),
        ("$.a[0]", "1"),
        ("$.a[1].\"b.c\"", "xA"),
        ("$.a[2]", ""),
        ("$.q.deeper", ""),
        ("n", ""),
    ] {
        values_are("", &[(&format!("json_extract_string({json}, '{path}')"), wanted)]);
    }
    values_are("", &[(&format!("json_extract_string({json}, 'q') * 2"), "5")]);
    values_are("", &[(&format!("json_extract_string({json}, 'n') is null"), "true")]);
    let derive = quoted("x = json_extract_string(note, 'a')");
    tables().fails(&format!("tabmill run filter s.csv --derive {derive}"), 1, &["is not JSON"]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let sandbox = tables();
    let nested = |open: &str, close: &str, depth| {
        format!("{}qty{}", open.repeat(depth), close.repeat(depth))
    };
    values_are(
        "",
        &[
            (&nested("(", ")", 190), "10"),
            (&nested("abs(", ")", 190), "10"),
            (&nested("", " + 1", 190), "200"),
        ],
    );
    for (expression, status, words) in [
        (nested("(", ")", 20_000), 2, "nested deeper"),
        (nested("- ", "", 20_000), 2, "nested deeper"),
        (nested("not ", "", 20_000), 2, "nested deeper"),
        (nested("", "+1", 20_000), 2, "nested deeper"),
        (nested("(", " between 1 and 2)", 50), 2, "more parts"),
        (format!("'{}'", "a".repeat(110_000)), 2, "100 KiB"),
        ("regexp_matches(item, '(\\pL{1000}){1000}')".to_owned(), 2, "limit of 10 MiB"),
        ("lpad(item, 1e12, '.')".to_owned(), 2, "16 MiB"),
        ("pow(10, 1e12)".to_owned(), 2, "4999 places"),
        ("lpad(item, qty * 1e12, '.')".to_owned(), 1, "16 MiB"),
        ("replace(lpad(item, 99999, 'a'), 'a', lpad(item, 99999, 'b'))".to_owned(), 1, "16 MiB"),
        ("string_split(lpad(item, 2e6, ','), ',')".to_owned(), 1, "more items"),
        ("pow(qty, 1e9)".to_owned(), 1, "4999 places"),
        ("pow(qty, 4000) * pow(qty, 4000)".to_owned(), 1, "4999 places"),
        ("exp(qty * 1e400)".to_owned(), 1, "4999 places"),
        ("date '2024-01-01' + interval (qty * 1e9) year".to_owned(), 1, "years 1 to 9999"),
    ] {
        sandbox.write("flag", format!("x = {expression}"));
        let message =
            sandbox.fails("tabmill run filter s.csv --derive \"$(cat flag)\"", status, &[words]);
        assert!(status == 1 || message.len() < 1000, "{message}");
    }
    // A batch of long values is taken row by row, and so is within the limit.
    let long = "seq 200 | mr-filter map --derive \"x = length(lpad(#1, 300000, 'ab'))\" --select x | uniq -c";
    sandbox.prints(long, "    200 300000\n");
}

#[test]
fn a_value_that_does_not_fit_makes_a_bad_row() {
    let sandbox = tables();
    let filter = "tabmill run filter s.csv --select item";
    sandbox.fails(
        &format!("{filter} --derive 'x = note * 2'"),
        1,
        &["s.csv, line 3, column note: `Tom and Jerry`"],
    );
    sandbox.fails(
        &format!("{filter} --derive 'x = upper(note) * 2'"),
        1,
        &["line 3, upper(note): `TOM AND JERRY`"],
    );
    sandbox.fails(
        &format!("{filter} --derive 'x = ln(qty)'"),
        1,
        &["line 4, ln(qty), where qty is `0`"],
    );
    sandbox
        .prints(&format!("{filter} --derive 'x = ln(qty)' --max-bad 1"), "item\npen\nink\ncap\n");
    sandbox.fails(&format!("{filter} --derive 'x = note * 2' --max-bad 2"), 1, &["more bad rows"]);

    // A row that a condition drops, or that another branch takes, is never bad.
    sandbox.prints(
        &format!("{filter} --derive 'x = ln(qty)' --where 'x > 1 and qty > 0'"),
        "item\npen\nink\n",
    );
    items_are(&[
        ("qty = 0 or ln(qty) > 2", "ink,pad"),
        ("if(qty > 0, ln(qty), 9) > 2", "ink,pad"),
        ("coalesce(qty, note * 1) = 2", "cap"),
    ]);
}

#[test]
fn unnest_gives_more_rows_than_a_batch_holds() {
    let items = |count| (1..=count).map(|n: u32| n.to_string()).collect::<Vec<_>>().join(" ");
    let rows = format!("a\t{} x\nb\t\nc\t{}\n", items(1000), items(3));
    let sandbox = Sandbox::with(&[("in", &rows)]);
    let unnest = "--derive 'k = upper(#1)' --derive \"n = unnest(string_split(#2, ' '))\"";
    // The one bad item is skipped, and no other is lost or counted twice.
    for sum in ["--agg count,sum:n", "--derive 'm = n + 0' --agg count,sum:m"] {
        let run = format!("tabmill run groupby in {unnest} --key k {sum}");
        sandbox.prints(&format!("{run} --max-bad 1"), "A\t1000\t500500\nC\t3\t6\n");
        sandbox.fails(&run, 1, &["in, line 1, column n: `x`"]);
    }
    let twice = format!(
        "{unnest} --where '1 = c' --derive \"m = unnest(string_split(#2, ' '))\" --where 'n < m'"
    );
    sandbox.prints(
        &format!("tabmill run filter in {twice} --select k,n,m"),
        "C\t1\t2\nC\t1\t3\nC\t2\t3\n",
    );

    let sandbox = tables();
    sandbox.prints(
        "tabmill run filter e.jsonl --derive 'x = unnest(tags)' --select id,x",
        "a\tx\na\ty\\tz\na\t7\n",
    );
    sandbox.fails(
        "tabmill run filter e.jsonl --derive 'x = unnest(id)'",
        1,
        &["line 1", "`a` is not a list"],
    );
    let stored =
        "--derive \"l = string_split(note, ' ')\" --derive 'w = unnest(l)' --where 'len(l) > 1'";
    sandbox.prints(
        &format!("tabmill run filter s.csv {stored} --select w,l | tail -1"),
        "Jerry\t[\"Tom\",\"and\",\"Jerry\"]\n",
    );
}

#[test]
fn a_whole_row_has_its_derived_columns() {
    let sandbox = tables();
    let derive =
        "--derive 'PRICE = price * 2' --derive 'x = 1' --derive 'y = 2' --derive 'x = x + y'";
    sandbox.prints(
        &format!("tabmill run topk s.csv {derive} --by price -k 1 --to csv"),
        "item,price,qty,cost,note,x,y\nink,39.98,10,25,Tom and Jerry,3,2\n",
    );

    // A derived name is no sign of a header, and the column has a number too.
    for by in ["x", "3", "last"] {
        sandbox.prints(
            &format!("tabmill run sort n.tsv --derive 'x = #1 * #2' --by {by}:desc"),
            "10\t1\t10\n2\t3\t6\n",
        );
    }
    sandbox.prints("tabmill run filter n.tsv --derive 'x = #1' --where 'x-1 < 5'", "2\t3\t2\n");
    sandbox.prints("seq 3 | tabmill run sort - --derive 'x = -#1' --by 1:num | head -1", "1\t-1\n");

    sandbox.write("ragged.tsv", "a\tb\n1\n2\t3\t\n4\t5\t6\n");
    let ragged = "tabmill run filter ragged.tsv --derive 'c = a'";
    sandbox.prints(&format!("{ragged} --max-bad 1"), "a\tb\tc\n1\t\t1\n2\t3\t2\n");
    sandbox.fails(ragged, 1, &["line 4", "has 3 fields"]);
    sandbox.prints("printf '' | tabmill run groupby - --format csv --derive 'x = a * b' --where 'x > c' --agg sum:x", "\n");
}

#[test]
fn a_line_of_json_or_logfmt_gains_a_key() {
    let sandbox = tables();
    let derive = r#"--derive 't.ms = t.end - t.start' --derive "id = id || '\"'" --derive 'ok = price > cost'"#;
    let wanted = r#"{"id":"a\"","price":9,"cost":10,"t":{"start":1,"end":3.5,"ms":2.5},"tags":["x","y\tz",7],"ok":false}
{"id":"b\"","price":30,"cost":4,"t":{"ms":null},"tags":[],"user-agent":"curl","ok":true}
"#;
    sandbox.prints(&format!("tabmill run sort e.jsonl {derive} --by price:num"), wanted);
    let add = "mr-filter map --format jsonl --derive 'a = 1'";
    sandbox.prints(
        &format!(r#"printf '%s\n' '{{ }}' '{{"\u0061": 0 }} ' '{{"b":"a"}}' | {add}"#),
        "{ \"a\":1}\n{\"\\u0061\": 1 } \n{\"b\":\"a\",\"a\":1}\n",
    );
    sandbox.fails(&format!("echo '[1]' | {add}"), 1, &["line 1", "no JSON object"]);

    let logfmt =
        "mr-filter map --format logfmt --derive 'ms = ms * 2' --derive \"say = msg || '!'\"";
    sandbox.prints(
        &format!("echo 'ms=3 msg=\"got it\"' | {logfmt}"),
        "ms=6 msg=\"got it\" say=\"got it!\"\n",
    );
}

#[test]
fn a_line_of_a_log_becomes_its_columns() {
    let sandbox = tables();
    let filter =
        "tabmill run filter a.log --format access-log --derive \"q = url_param(path, 'q')\"";
    sandbox.prints(
        &format!("{filter} | cut -f1,5,8,11"),
        "10.0.0.1\t/a?q=x%0Ay\t12\tx\\ny\n10.9.0.2\t/b\t-\t\n",
    );
    sandbox.stdout(&format!("{filter} -o wide"));
    let sums = "tabmill run groupby wide --key time:day,q --agg sum:bytes --to jsonl | tail -1";
    sandbox
        .prints(sums, "{\"time\":\"2024-03-31T00:00:00Z\",\"q\":\"x\\ny\",\"sum_bytes\":\"12\"}\n");

    // A line that is cut off is bad only if all its columns are printed.
    sandbox.write("a.log", &LOG[..LOG.len() - 16]);
    sandbox.fails(filter, 1, &["line 2"]);
    sandbox.prints(&format!("{filter} --select q"), "x\\ny\n\n");
}

#[test]
fn every_pattern_takes_derived_columns() {
    let sandbox = tables();
    // What a pattern makes of a derived column, it makes of the same column in a folder.
    let derive = "--derive 'n = 12 - qty * 3' --derive 'item = left(item, 1)'";
    sandbox.stdout(&format!("tabmill run filter s.csv {derive} -o stored"));
    for call in [
        "sort --by n",
        "distinct",
        "distinct --key item",
        "groupby --key item --agg sum:n,count-distinct:n,min:n",
        "topk --by n -k 2",
        "median --by n",
        "frequent",
        "frequent --key item --sketch-above 0",
        "frequent-approx --key n",
        "bloom --key item",
        "filter --select n,first=item",
    ] {
        let wanted = sandbox.stdout(&format!("tabmill run {call} stored"));
        sandbox.prints(&format!("tabmill run {call} s.csv {derive} --split-size 30"), wanted);
    }
    let left = derive.replace("--", "--left-");
    for call in [
        "join-replicated --on n",
        "join-repartition --on item --type full",
        "join-bloom --on n",
        "join-semi --on n --type semi",
        "intersect",
        "except --right-where 'n > 5'",
    ] {
        let wanted =
            sandbox.stdout(&format!("tabmill run {call} --left stored --right stored | sort"));
        assert!(wanted.lines().count() > 1, "{call}");
        sandbox.prints(
            &format!("tabmill run {call} --left s.csv {left} --right stored | sort"),
            wanted,
        );
    }
}

#[test]
fn filename_is_what_index_prints() {
    let sandbox = Sandbox::with(&[("logs/a", "1\n2\n"), ("logs/sub/b", "2\n")]);
    let derive = "--derive 'f = filename()'";
    sandbox.prints(&format!("tabmill run sort logs {derive}"), "1\ta\n2\ta\n2\tsub/b\n");
    sandbox.prints(
        &format!("echo 7 | tabmill run filter - logs/sub {derive}"),
        "7\t-\n2\tlogs/sub/b\n",
    );
    sandbox.prints("tabmill run filter logs --where \"filename() like 'sub/%'\"", "2\n");
    let join =
        format!("tabmill run join-repartition --left logs/sub --right logs/sub/b --on 1 {derive}");
    sandbox.prints(&join, "2\tb\t2\tlogs/sub/b\n");
    sandbox.prints(
        &format!("tabmill explain groupby logs {derive} --key f --as pipe | bash"),
        "a\t2\nsub/b\t1\n",
    );
    // The table of names is made and shipped only for a job that needs it.
    assert!(!sandbox.stdout("tabmill explain groupby logs --as hadoop").contains_str("names"));
}
