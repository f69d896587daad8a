//! The aggregates that need a group's values in order.

use std::cmp::Reverse;

use proptest::prelude::*;

use super::{Row, by_group, lines_of, rows, way};
use crate::sandbox::Sandbox;
use crate::shapes::{table, tenths};

const AGGREGATES: &str = "median:n,count,p0:n,p33.3:n,p100:n,mode:word,values:word,mode:n:num";

fn model(rows: &[&Row]) -> [String; 8] {
    let mut numbers: Vec<i64> = rows.iter().filter_map(|row| row.number).collect();
    let mut words: Vec<&str> =
        rows.iter().map(|row| &row.word[..]).filter(|word| !word.is_empty()).collect();
    numbers.sort();
    words.sort();

    let count = numbers.len();
    let at_rank = |rank: usize| numbers.get(rank.max(1) - 1).copied();
    let middle_sum = at_rank(count.div_ceil(2)).zip(at_rank(count / 2 + 1)).map(|(a, b)| a + b);
    let shown = |number: Option<i64>| number.map(tenths).unwrap_or_default();
    let different: Vec<&str> = words.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
    [
        middle_sum.map(|sum| (sum as f64 / 20.0).to_string()).unwrap_or_default(),
        rows.len().to_string(),
        shown(at_rank(0)),
        shown(at_rank((333 * count).div_ceil(1000))),
        shown(at_rank(count)),
        commonest(&words).unwrap_or_default().to_owned(),
        different.join(","),
        shown(commonest(&numbers)),
    ]
}

fn commonest<T: Copy + PartialEq>(sorted: &[T]) -> Option<T> {
    sorted.chunk_by(T::eq).min_by_key(|run| Reverse(run.len())).map(|run| run[0])
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn equal_sorting_in_memory(rows in rows(), way in way()) {
        let line = |(group, rows): (&str, Vec<&Row>)| format!("{group}\t{}", model(&rows).join("\t"));
        let wanted: Vec<_> = by_group(&rows).into_iter().map(line).collect();
        let call = format!("groupby in.tsv --key group --agg {AGGREGATES} {way}");
        prop_assert_eq!(lines_of(&rows, &call), wanted);
    }
}

#[test]
fn a_group_that_outgrows_the_memory_has_the_percentiles_of_the_whole_column() {
    let mut random = fastrand::Rng::with_seed(1);
    let skewed = |_| [format!("{}e{}", random.i32(-999..999), random.i32(-6..6))];
    let sandbox = Sandbox::with(&[("words", &table((0..30_000).map(skewed)))]);
    // These have too many digits for a word, and the first is equal to one that fits.
    sandbox.stdout("(cat words; echo 1.00000000000000000000; echo 0.12345678901234567891) > mixed");

    for file in ["words", "mixed"] {
        let wanted = sandbox.stdout(&format!(
            "(tabmill median {file}; tabmill quantile {file} --at 0,0.25,0.999,1 | cut -f 2) | paste -s"
        ));
        let flags = "--agg median:1,p0:1,p25:1,p99.9:1,p100:1";
        for memory in ["2K", "100K", "64M"] {
            let pipe = format!(
                "mr-groupby map {flags} < {file} | sort | mr-groupby combine {flags} | mr-groupby reduce {flags}"
            );
            sandbox.prints(&format!("export TABMILL_TASK_MEMORY={memory}; {pipe}"), &wanted);
        }
    }
}

#[test]
fn times_and_texts_have_percentiles_too() {
    let sandbox = Sandbox::with(&[("in.csv", "at,name\n2024-03-01,\"b\tc\"\n2024-03-02,a\n")]);
    sandbox.prints(
        "tabmill groupby in.csv --agg median:at:time,P99:at:time,median:name:text,values:name",
        "median_at\tp99_at\tmedian_name\tvalues_name\n\
         2024-03-01T12:00:00Z\t2024-03-02T00:00:00Z\ta\ta,b\\tc\n",
    );
}

#[test]
fn a_mapper_sends_a_count_for_each_value() {
    let sandbox = Sandbox::new();
    let map = "seq 200000 | cut -c 1 | mr-groupby map --agg p95:1,median:1,mode:1";
    sandbox.stdout(&format!("test $({map} | wc -c) -lt 400"));
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::with(&[("in.tsv", "1\nslow\n")]);
    sandbox.fails("tabmill groupby in.tsv --agg p101:1", 2, &["from p0 to p100"]);
    sandbox.fails("tabmill groupby in.tsv --agg medain:1", 2, &["did you mean `median`"]);
    sandbox.fails("tabmill groupby in.tsv --agg p95", 2, &["write p95:COL"]);
    sandbox.fails("tabmill groupby in.tsv --agg p95:1", 1, &["line 2", "`slow`"]);
    sandbox.prints("tabmill groupby in.tsv --agg count,p95:1 --max-bad 1", "1\t1\n");
}

#[test]
fn a_list_past_the_longest_line_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(1 << 20);
    sandbox.write("wire", table((0..257).map(|n| [format!("\t#0\tk\t{n}{long}\t1")])));
    let reduce = "TABMILL_TASK_MEMORY=32M mr-groupby reduce --agg all=values:1 < wire > /dev/null";
    sandbox.fails(reduce, 1, &["`all`", "longest line", "256 MiB", "count-distinct"]);
}
