//! Distinct, group by and the inverted index, each against a model in memory.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table, tenths};

/// A text, a whole number and a number of tenths, each of which may be missing.
fn rows() -> impl Strategy<Value = Vec<(String, Option<i64>, Option<i64>)>> {
    let text = "(|a|a\x01|a b|é|a-text-beyond-one-slot[01])";
    vec((text, prop::option::of(-2..12i64), prop::option::of(-30..30i64)), 0..120)
}

fn field(value: Option<i64>, show: fn(i64) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn input(rows: &[(String, Option<i64>, Option<i64>)]) -> String {
    table(rows.iter().map(|(text, key, value)| {
        [text.clone(), field(*key, |key| format!("{key:03}")), field(*value, tenths)]
    }))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn distinct_equals_a_set(rows in rows(), shape in Shape::any()) {
        let text = input(&rows);
        let sandbox = Sandbox::with(&[("in.tsv", &text)]);
        shape.check(&sandbox, "distinct", "", &table(text.lines().collect::<BTreeSet<_>>().into_iter().map(|line| [line])));
        let keys: BTreeSet<_> = rows.iter().map(|(text, key, _)| (key, text)).collect();
        let wanted = table(keys.into_iter().map(|(key, text)| [field(*key, |key| key.to_string()), text.clone()]));
        shape.check(&sandbox, "distinct", "--key 2:num,1", &wanted);
    }

    #[test]
    fn filter_keeps_the_order(rows in rows(), shape in Shape::any()) {
        let kept = rows.iter().filter(|row| row.2 > Some(5)).map(|(text, _, value)| [field(*value, tenths), text.clone()]);
        let script = format!("tabmill run filter in.tsv --where '3 > 0.5' --select last,1 {}", shape.flags());
        Sandbox::with(&[("in.tsv", &input(&rows))]).prints(&script, table(kept));
    }

    #[test]
    fn groupby_equals_a_map(rows in rows(), shape in Shape::any()) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        rows.iter().for_each(|(text, key, value)| groups.entry(text).or_default().push([*key, *value]));
        let aggregate = |(text, group): (&String, Vec<[Option<i64>; 2]>)| {
            let values: Vec<_> = group.iter().filter_map(|row| row[1]).collect();
            let keys: BTreeSet<_> = group.iter().filter_map(|row| row[0]).collect();
            let (n, sum) = (values.len() as i64, values.iter().sum::<i64>());
            let spread = n * values.iter().map(|value| value * value).sum::<i64>() - sum * sum;
            let ratio = |a: i64, b: i64| {
                let Some(exact) = (i128::from(a) * 10i128.pow(25)).checked_div(b.into()) else { return String::new() };
                let rounded: f64 = format!("{exact:.14e}").parse().unwrap();
                format!("{:.14e}", rounded / 1e25).parse::<f64>().unwrap().to_string()
            };
            [
                text.clone(),
                group.len().to_string(),
                n.to_string(),
                field((n > 0).then_some(sum), tenths),
                field(values.iter().min().copied(), tenths),
                field(values.iter().max().copied(), tenths),
                keys.len().to_string(),
                keys.len().to_string(),
                ratio(sum, 10 * n),
                ratio(spread, 100 * n * (n - 1)),
            ]
        };
        let flags = "--key 1 --agg count,count:3,sum:3,min:3,max:3,count-distinct:2,approx-distinct:2,avg:3,var:3";
        let sandbox = Sandbox::with(&[("in.tsv", &input(&rows))]);
        shape.check(&sandbox, "groupby", flags, &table(groups.into_iter().map(aggregate)));
    }

    #[test]
    fn index_equals_a_map(files in prop::collection::btree_map("[ab, é%]{1,2}x", "[ab\x01 \n]{0,80}", 1..5), shape in Shape::any()) {
        let (sandbox, mut index) = (Sandbox::new(), BTreeMap::<_, BTreeMap<_, u32>>::new());
        for (name, text) in &files {
            sandbox.write(&format!("in/{name}"), text);
            text.split_ascii_whitespace().for_each(|word| *index.entry(word).or_default().entry(name).or_default() += 1);
        }
        let list = |files: BTreeMap<&String, u32>| {
            let entries = files.iter().map(|(name, count)| format!("{}:{count}", name.replace('%', "%25").replace(',', "%2C")));
            entries.collect::<Vec<_>>().join(",")
        };
        let wanted = table(index.into_iter().map(|(word, files)| [word.to_owned(), list(files)]));
        sandbox.prints(&format!("tabmill run index in --counts {}", shape.flags()), &wanted);
        let maps = "cd in; for f in *; do mr-index map --counts --name \"$f\" < \"$f\"; done";
        sandbox.prints(&shape.pipe(maps, "index", "--counts"), &wanted);
    }
}

#[test]
fn sums_are_exact_at_any_size() {
    let nines = "9".repeat(60);
    let sandbox = Sandbox::with(&[(
        "in.tsv",
        &format!("a\t0.1\na\t0.2\nb\t{nines}\nb\t1.5\nc\t9223372036854775807\nc\t1\n"),
    )]);
    let wanted = format!(
        "a\t0.3\t0.0707106781186548\nb\t1{}.5\t707106781186548{}\nc\t9223372036854775808\t6521908912666390000\n",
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
    let (sandbox, flags) = (Sandbox::new(), "--agg count-distinct:1,approx-distinct:1");
    let job = format!(
        "-input in -output out -mapper 'mr-groupby map {flags}' -reducer 'mr-groupby reduce {flags}'"
    );
    let row = sandbox
        .stdout(&format!(
            "(seq 60000; seq 60000) > in; tabmill streaming --memory 1M {job}; cat out/*"
        ))
        .to_string();
    let (exact, estimate) = row.trim().split_once('\t').unwrap();
    assert_eq!(exact, "60000");
    assert!(
        estimate.parse::<i64>().unwrap().abs_diff(60_000) < 60_000 * 3 * 81 / 10_000,
        "{estimate}"
    );
}

#[test]
fn index_names_files_as_they_were_typed() {
    let sandbox = Sandbox::with(&[("d/a", "w\n"), ("d/_b", "W\n")]);
    sandbox.prints("echo w | tabmill run index d ./d/_b - --lowercase", "w\t-,./d/_b,d/a\n");
    sandbox.prints("for n in $(seq 400); do echo w > d/$n; done; tabmill run index d | tr , '\\n' | sort -u | wc -l", "401\n");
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
