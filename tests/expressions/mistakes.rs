//! Mistakes in an expression, its limits, and the rows that it finds bad.

use super::{items_are, quoted, tables, values_are};

#[test]
fn a_mistake_is_shown_in_its_place() {
    let sandbox = tables();
    let message =
        sandbox.fails("tabmill run filter s.csv --derive '磨坊 = 1 + prise'", 2, &["`price`"]);
    assert!(message.contains("\n  磨坊 = 1 + prise\n             ^^^^^\n"), "{message}");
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
