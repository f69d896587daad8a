//! `--derive`, and expressions in `--where`. `make test-duckdb` tries many more of their values.

mod conditions;
mod mistakes;
mod rows;
mod values;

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
