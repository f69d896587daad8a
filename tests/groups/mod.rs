//! Questions per group: ordered aggregates, the best of each, windows, samples and a first look.
//!
//! Each is compared with an obvious model on random tables, under every way of [`WAYS`].

mod best;
mod describe;
mod percentiles;
mod sample;
mod window;

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{table, tenths};

/// Ways to run a job, none of which may change its rows. Under the last, every table spills.
const WAYS: [&str; 4] = [
    "",
    "--split-size 60 --reducers 3",
    "--split-size 200 --reducers 2 -D tabmill.capabilities=false",
    "--memory 4K --reducers 2",
];

#[derive(Clone, Debug)]
struct Row {
    group: String,
    word: String,
    /// It is given in tenths.
    number: Option<i64>,
}

impl Row {
    fn fields(&self) -> [String; 3] {
        [self.group.clone(), self.word.clone(), self.number.map(tenths).unwrap_or_default()]
    }

    fn line(&self) -> String {
        self.fields().join("\t")
    }
}

/// Some texts are missing, some are the start of others, and some have the lowest bytes.
fn rows() -> impl Strategy<Value = Vec<Row>> {
    let number = proptest::option::weighted(0.85, -25..25i64);
    let row = ("a?b?|\x01", "[xy\0\x01]{0,2}", number);
    vec(row.prop_map(|(group, word, number)| Row { group, word, number }), 0..70)
}

fn way() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&WAYS[..])
}

/// Runs a call on these rows, which it must read from `in.tsv`, and returns the lines that it prints.
fn lines_of(rows: &[Row], call: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[("in.tsv", &table(rows.iter().map(Row::fields)))]);
    let printed = sandbox.stdout(&format!("tabmill {call} --no-header --columns group,word,n -q"));
    printed.to_string().lines().map(str::to_owned).collect()
}

fn by_group(rows: &[Row]) -> BTreeMap<&str, Vec<&Row>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        groups.entry(row.group.as_str()).or_default().push(row);
    }
    groups
}
