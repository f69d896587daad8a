//! The top rows and the most frequent keys of each group.

use std::cmp::Reverse;

use proptest::prelude::*;

use super::{by_group, lines_of, rows, way};
use crate::sandbox::Sandbox;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn the_top_rows_equal_sorting_in_memory(rows in rows(), k in 1..9usize, smallest: bool, way in way()) {
        let sign = if smallest { 1 } else { -1 };
        let mut wanted = Vec::new();
        for group in by_group(&rows).values() {
            let mut ranked: Vec<_> = group.iter().filter_map(|row| Some((sign * row.number?, row.line()))).collect();
            ranked.sort();
            wanted.extend(ranked.into_iter().take(k).map(|(_, line)| line));
        }
        let flag = if smallest { "--smallest" } else { "" };
        let call = format!("topk in.tsv --by n --per group -k {k} {flag} {way}");
        prop_assert_eq!(lines_of(&rows, &call), wanted);
    }

    #[test]
    fn the_frequent_keys_equal_counting_in_memory(rows in rows(), k in 1..5usize, whole: bool, way in way()) {
        let mut wanted = Vec::new();
        for (name, group) in by_group(&rows) {
            let mut keys: Vec<_> = group.iter().map(|row| if whole { row.line() } else { row.word.clone() }).collect();
            keys.sort();
            let mut runs: Vec<_> = keys.chunk_by(String::eq).collect();
            runs.sort_by_key(|run| Reverse(run.len()));
            wanted.extend(runs.iter().take(k).map(|run| format!("{name}\t{}\t{}", run[0], run.len())));
        }
        let key = if whole { "" } else { "--key word" };
        let call = format!("frequent in.tsv {key} --per group -k {k} --sketch-above 0 {way}");
        prop_assert_eq!(lines_of(&rows, &call), wanted);
    }
}

#[test]
fn groups_keep_their_order_in_any_format_and_spelling() {
    let sandbox = Sandbox::with(&[
        ("in.csv", "n;day\n10,5;02.01.2024\n9;01.02.2024\nNA;03.01.2024\n-1;01.02.2024\n"),
        ("in.jsonl", "{\"g\":10,\"n\":1}\n{\"g\":9,\"n\":2}\n{\"g\":9,\"n\":3}\n"),
    ]);
    let csv = "in.csv --decimal-comma --null NA --time-format %d.%m.%Y --reducers 5 -k 1";
    for (flags, wanted) in [
        ("--by day:time --per n:num", "n NA -1 9 10,5\n"),
        ("--by n --per day:month:desc", "n 9 10,5\n"),
        ("--by n --derive 'size = abs(n)' --per size", "n -1 9 10,5\n"),
    ] {
        sandbox.prints(&format!("tabmill topk {csv} {flags} | cut -f 1 | xargs"), wanted);
        let stored = format!("tabmill topk {csv} {flags} -o out --overwrite && mr-table print out");
        sandbox.prints(&format!("{stored} | cut -f 1 | xargs"), wanted);
    }
    sandbox.prints(
        "tabmill topk in.jsonl --by n --per g:num -k 1 --reducers 5",
        "{\"g\":9,\"n\":3}\n{\"g\":10,\"n\":1}\n",
    );
}

#[test]
fn a_mapper_sends_only_the_best_of_each_group() {
    let sandbox = Sandbox::new();
    let rows = "seq 100000 | awk '{ print $1 % 7 \"\\t\" $1 }'";
    sandbox.prints(&format!("{rows} | mr-topk map --by 2 --per 1 -k 3 | wc -l"), "21\n");
}

#[test]
fn a_sort_by_the_key_alone_is_refused() {
    let sandbox = Sandbox::with(&[("in.tsv", "a\t1\na\t2\na\t3\n")]);
    let flags = "--by 2 --per 1 -k 3";
    let pipe = format!("mr-topk map {flags} < in.tsv | sort -r | mr-topk reduce {flags}");
    sandbox.fails(&pipe, 1, &["out of order", "sort whole lines"]);
    sandbox.fails("mr-frequent scan --key 2 --per 1 < in.tsv", 1, &["count, best and finish"]);
}

#[test]
fn a_pipeline_with_a_per_of_its_own_keeps_its_meaning() {
    let own = "extends: topk\nparams: { per: { type: text, default: x } }\n";
    let sandbox = Sandbox::with(&[("own.yaml", own), ("in.tsv", "1\n3\n2\n")]);
    sandbox.prints("tabmill run own.yaml in.tsv -k 1 --per day", "3\n");
}
