//! Distinct, filter, group by and the inverted index, each against a model in memory.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table, tenths};

/// A row of three columns, each of which may be missing.
#[derive(Clone, Debug)]
struct Row {
    text: String,
    /// It is written with leading zeros, so that its bytes are not those of its value.
    id: Option<i64>,
    /// The amount in tenths, which the model can add exactly.
    amount: Option<i64>,
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let text = "(|a|a\x01|a b|é|a-text-beyond-one-slot[01])";
    let columns = (text, prop::option::of(-2..12i64), prop::option::of(-30..30i64));
    vec(columns.prop_map(|(text, id, amount)| Row { text, id, amount }), 0..120)
}

/// A value as `show` writes it, or an empty field if it is missing.
fn field(value: Option<i64>, show: fn(i64) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn input(rows: &[Row]) -> String {
    table(rows.iter().map(|row| {
        [row.text.clone(), field(row.id, |id| format!("{id:03}")), field(row.amount, tenths)]
    }))
}

fn check_distinct(rows: &[Row], shape: &Shape) {
    let text = input(rows);
    let sandbox = Sandbox::with(&[("in.tsv", &text)]);
    let lines: BTreeSet<&str> = text.lines().collect();
    shape.check(&sandbox, "distinct", "", &table(lines.iter().map(|line| [line])));

    let keys: BTreeSet<_> = rows.iter().map(|row| (row.id, row.text.clone())).collect();
    let wanted = table(keys.into_iter().map(|(id, text)| [field(id, |id| id.to_string()), text]));
    shape.check(&sandbox, "distinct", "--key 2:num,1", &wanted);
}

fn check_filter(rows: &[Row], shape: &Shape) {
    let kept = rows.iter().filter(|row| row.amount.is_some_and(|amount| amount > 5));
    let wanted = table(kept.map(|row| [field(row.amount, tenths), row.text.clone()]));
    let run = "tabmill run filter in.tsv --where '3 > 0.5' --select last,1";
    let sandbox = Sandbox::with(&[("in.tsv", &input(rows))]);
    sandbox.prints(&format!("{run} {}", shape.flags()), wanted);
}

const AGGREGATES: &str =
    "count,count:3,sum:3,min:3,max:3,count-distinct:2,approx-distinct:2,avg:3,var:3";

/// The model of a group's row: its key, and then the `AGGREGATES`.
fn aggregated(key: &str, group: &[&Row]) -> Vec<String> {
    let amounts: Vec<i64> = group.iter().filter_map(|row| row.amount).collect();
    let ids: BTreeSet<i64> = group.iter().filter_map(|row| row.id).collect();
    let count = amounts.len() as i64;
    let sum: i64 = amounts.iter().sum();
    let squares: i64 = amounts.iter().map(|amount| amount * amount).sum();
    vec![
        key.to_owned(),
        group.len().to_string(),
        count.to_string(),
        if count > 0 { tenths(sum) } else { String::new() },
        field(amounts.iter().min().copied(), tenths),
        field(amounts.iter().max().copied(), tenths),
        ids.len().to_string(),
        // A sketch of so few values is exact.
        ids.len().to_string(),
        quotient(sum, 10 * count),
        quotient(count * squares - sum * sum, 100 * count * (count - 1)),
    ]
}

/// A quotient to 15 digits, or an empty field if there is none.
fn quotient(dividend: i64, divisor: i64) -> String {
    if divisor == 0 {
        return String::new();
    }
    // The rounding is done on an integer, since a float's own rounding could tip the last digit.
    let scaled = i128::from(dividend) * 10i128.pow(25) / i128::from(divisor);
    let rounded: f64 = format!("{scaled:.14e}").parse().unwrap();
    let unscaled: f64 = format!("{:.14e}", rounded / 1e25).parse().unwrap();
    unscaled.to_string()
}

fn check_groupby(rows: &[Row], shape: &Shape) {
    let mut groups = BTreeMap::<&str, Vec<&Row>>::new();
    for row in rows {
        groups.entry(&row.text).or_default().push(row);
    }
    let wanted = table(groups.iter().map(|(key, group)| aggregated(key, group)));
    let sandbox = Sandbox::with(&[("in.tsv", &input(rows))]);
    shape.check(&sandbox, "groupby", &format!("--key 1 --agg {AGGREGATES}"), &wanted);
}

/// Some files, by name.
fn documents() -> impl Strategy<Value = BTreeMap<String, String>> {
    btree_map("[ab, é%]{1,2}x", "[ab\x01 \n]{0,80}", 1..5)
}

/// The model of a word's list in the index, given its count in each file.
fn listed(counts: &BTreeMap<&str, u32>) -> String {
    let mut items = Vec::new();
    for (name, count) in counts {
        let name = name.replace('%', "%25").replace(',', "%2C");
        items.push(format!("{name}:{count}"));
    }
    items.join(",")
}

fn check_index(documents: &BTreeMap<String, String>, shape: &Shape) {
    let sandbox = Sandbox::new();
    let mut index = BTreeMap::<&str, BTreeMap<&str, u32>>::new();
    for (name, text) in documents {
        sandbox.write(&format!("in/{name}"), text);
        for word in text.split_ascii_whitespace() {
            *index.entry(word).or_default().entry(name).or_default() += 1;
        }
    }
    let wanted = table(index.iter().map(|(word, counts)| [word.to_string(), listed(counts)]));
    sandbox.prints(&format!("tabmill run index in --counts {}", shape.flags()), &wanted);
    let maps = "cd in; for f in *; do mr-index map --counts --name \"$f\" < \"$f\"; done";
    sandbox.prints(&shape.pipe(maps, "index", "--counts"), &wanted);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn distinct_equals_a_set(rows in rows(), shape in Shape::any()) {
        check_distinct(&rows, &shape);
    }

    #[test]
    fn filter_keeps_the_order(rows in rows(), shape in Shape::any()) {
        check_filter(&rows, &shape);
    }

    #[test]
    fn groupby_equals_a_map(rows in rows(), shape in Shape::any()) {
        check_groupby(&rows, &shape);
    }

    #[test]
    fn index_equals_a_map(documents in documents(), shape in Shape::any()) {
        check_index(&documents, &shape);
    }
}

#[test]
fn sums_are_exact_at_any_size() {
    let nines = "9".repeat(60);
    let rows = format!("a\t0.1\na\t0.2\nb\t{nines}\nb\t1.5\nc\t{}\nc\t1\n", i64::MAX);
    let sandbox = Sandbox::with(&[("in.tsv", &rows)]);
    let wanted = format!(
        "a\t0.3\t0.0707106781186548\n\
         b\t1{}.5\t707106781186548{}\n\
         c\t9223372036854775808\t6521908912666390000\n",
        "0".repeat(60),
        "0".repeat(45)
    );
    sandbox.prints("tabmill run groupby in.tsv --key 1 --agg sum:2,stddev:2", wanted);
}

#[test]
fn no_key_gives_one_row_of_any_input() {
    let sandbox = Sandbox::new();
    sandbox.prints("mkdir in; tabmill run groupby in --agg count,max:1 --reducers 3", "0\t\n");
    sandbox
        .prints("printf 'b\\na\\n' | tabmill run groupby - --agg min:1:text,max:1:text", "a\tb\n");
}

#[test]
fn distinct_values_beyond_memory_under_default_flags() {
    let sandbox = Sandbox::new();
    sandbox.stdout("(seq 60000; seq 60000) > in");
    let flags = "--agg count-distinct:1,approx-distinct:1";
    sandbox.stdout(&format!(
        "tabmill streaming --memory 1M -input in -output out \
         -mapper 'mr-groupby map {flags}' -reducer 'mr-groupby reduce {flags}'"
    ));
    let row = sandbox.stdout("cat out/*").to_string();
    let (exact, estimate) = row.trim().split_once('\t').unwrap();
    assert_eq!(exact, "60000");
    let three_standard_errors = 3.0 * 0.0081 * 60_000.0;
    let estimate: f64 = estimate.parse().unwrap();
    assert!((estimate - 60_000.0).abs() < three_standard_errors, "{estimate}");
}

#[test]
fn index_names_files_as_they_were_typed() {
    let sandbox = Sandbox::with(&[("d/a", "w\n"), ("d/_b", "W\n")]);
    sandbox.prints("echo w | tabmill run index d ./d/_b - --lowercase", "w\t-,./d/_b,d/a\n");
    sandbox.stdout("for n in $(seq 400); do echo w > d/$n; done");
    sandbox.prints("tabmill run index d | tr , '\\n' | sort -u | wc -l", "401\n");
    sandbox.prints("tabmill run distinct d/a d/_b --tokens words", "W\nw\n");
    sandbox.fails("mr-index map < d/a", 1, &["--name"]);
}

#[test]
fn a_damaged_sketch_is_refused() {
    let sketch = "CgEHBPL/fwK3NgAWCyD/AODp9Y0CAQcOAwgBAAAAAAAAAAAAAAAAAAAAAPz/////9///AAAAAAAAAAAI";
    let reduce =
        format!("printf 'k\\t={sketch}\\n' | mr-groupby reduce --key 1 --agg approx-distinct:2");
    Sandbox::new().fails(&reduce, 1, &["was not written by"]);
}
