//! The total sort and its partitioner, against sorting in memory.

use std::cmp::Reverse;

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::distributions::{lines, zipf};
use crate::sandbox::Sandbox;
use crate::shapes::{Shape, tenths};

/// A text, and a number in tenths that may be missing.
type Row = (String, Option<i64>);

fn line_of((text, number): &Row) -> String {
    format!("{text}\t{}", number.map(tenths).unwrap_or_default())
}

/// Numbers that the mapper can send as words, and some whose spelling a word would lose.
const NUMBER: &str = "-?[1-3]0?(\\.[05]0?)?|0|0\\.5|-0|07|1e1";
const ODD_SPELLINGS: [&str; 3] = ["-0", "07", "1e1"];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn sort_equals_sorting(
        mut rows in vec(("[a\x01\x0Bé]{0,2}", prop::option::of(-30..30i64)), 0..200),
        shape in Shape::any(),
    ) {
        let text = |rows: &[Row]| lines(rows.iter().map(line_of));
        let sandbox = Sandbox::with(&[("in.tsv", &text(&rows))]);
        let shape = shape.without_combiner();
        // These sorts are stable, so each leaves its ties in the order of the one before.
        rows.sort_by_key(line_of);
        shape.check(&sandbox, "sort", "", &text(&rows));
        rows.sort_by_key(|(_, number)| (number.is_none(), *number));
        shape.check(&sandbox, "sort", "--by 2 --range -1..2", &text(&rows));
        rows.sort_by_key(|(text, _)| (text.is_empty(), Reverse(text.clone())));
        shape.check(&sandbox, "sort", "--by 1:desc,2:num", &text(&rows));
    }

    #[test]
    fn lone_numbers_keep_their_spelling(
        mut rows in vec(NUMBER, 0..300),
        shape in Shape::any(),
        only_words: bool,
    ) {
        if only_words {
            rows.retain(|row| !ODD_SPELLINGS.contains(&row.as_str()));
        }
        let sandbox = Sandbox::with(&[("in.tsv", &lines(&rows))]);
        let in_tenths = |row: &str| (row.parse::<f64>().unwrap() * 10.0) as i64;
        rows.sort_by_key(|row| (Reverse(in_tenths(row)), row.clone()));
        sandbox.prints(&shape.run("sort in.tsv --by 1:num:desc"), lines(&rows));
    }
}

#[test]
fn no_part_is_twice_the_mean() {
    let ascending = lines(0..20_000);
    let descending = lines((0..20_000).rev());
    let skewed = lines(zipf(20_000, 30.0));
    let half_one_key = |n: u64| if n.is_multiple_of(2) { 5000 } else { n * n % 10_007 };
    let one_hot_key = lines((0..20_000).map(|n| format!("{}\t{n}", half_one_key(n))));
    for text in [ascending, descending, skewed, one_hot_key] {
        let sandbox = Sandbox::with(&[("in.tsv", &text)]);
        sandbox.stdout("tabmill run sort in.tsv --by 1:num --reducers 16 --split-size 30K -o out");
        sandbox.stdout("cat out/part-* | sort -cn");
        let sizes = sandbox.stdout("grep -hc '' out/part-*");
        let sizes: Vec<usize> =
            sizes.lines().map(|size| size.to_str().unwrap().parse().unwrap()).collect();
        assert_eq!(sizes.iter().sum::<usize>(), 20_000);
        assert!(sizes.iter().all(|&size| size <= 2500), "{sizes:?}");
    }
}

#[test]
fn an_empty_input_sorts_to_nothing() {
    Sandbox::with(&[("empty", "")]).prints("tabmill run sort empty", "");
}

#[test]
fn the_partitioner_deals_as_hadoop_does() {
    let sandbox = Sandbox::with(&[("in", "a\t1\nb\t9\nc\t5\nd\t-4\n")]);
    sandbox.prints("mr-partition hash --buckets 3 < in | cut -c 1", "2\n0\n1\n2\n");
    sandbox.stdout("mr-partition range --by 2 --range 0..10 --buckets 3 --into a/b < in");
    sandbox.prints(
        "cd a/b; grep '' part*",
        "part-00000:a\t1\npart-00000:d\t-4\npart-00001:c\t5\npart-00002:b\t9\n",
    );
    sandbox.stdout("mr-partition sample < in | sort | mr-partition cuts --buckets 4 > cuts");
    sandbox.prints("mr-partition range --cuts cuts < in | cut -f 2", "a\nb\nc\nd\n");
    let job = "tabmill streaming -files cuts -input in -output out \
               -mapper 'mr-sort map --cuts cuts' -numReduceTasks 3";
    sandbox.fails(job, 1, &["4 buckets", "3 reducers"]);
    sandbox.fails("mr-sort map < in | tac | mr-sort reduce", 1, &["LC_ALL=C sort"]);
}

#[test]
fn a_sort_cannot_be_read_with_the_wrong_key() {
    let sandbox = Sandbox::new();
    sandbox.prints("seq 12 | mr-sort map --by 1:num | sort | mr-sort reduce", lines(1..=12));
    sandbox.prints(
        "seq 12 | mr-sort map --range 1..12 | sort | mr-sort reduce --by 1:num:desc",
        lines(1..=12),
    );
    sandbox.stdout(
        "seq 99 | mr-partition sample --by 1:num | sort | mr-partition cuts --buckets 4 > cuts",
    );
    sandbox.fails("seq 99 | mr-partition range --cuts cuts", 1, &["another key", "--by"]);
    sandbox.fails("seq 9 | tabmill run sort - --range 5..1", 2, &["--range"]);
}

#[test]
fn buckets_are_an_input() {
    let sandbox = Sandbox::with(&[("in.csv", "name,n\nc\td,1\n")]);
    sandbox.stdout("mr-partition hash --format csv --buckets 2 --into buckets < in.csv");
    sandbox.prints("tabmill run sort buckets --by n --to csv", sandbox.read("in.csv"));
}

#[test]
fn buckets_keep_the_escapes_of_every_column() {
    let sandbox = Sandbox::with(&[("in", "a\\tb\tc\\td\n")]);
    sandbox.stdout("mr-partition hash --escaped ny --into buckets < in");
    sandbox.prints("mr-table print buckets --to csv", "a\\tb,c\td\n");
}

#[test]
fn a_partition_that_fails_leaves_no_folder() {
    let sandbox = Sandbox::with(&[("in", "1\nx\n")]);
    sandbox.fails("mr-partition range --range 0..9 --into out < in", 1, &["line 2"]);
    assert_eq!(sandbox.names(""), ["in"]);
}

#[test]
fn a_sorted_log_line_with_no_fields_cannot_be_converted() {
    let sandbox = Sandbox::with(&[("in.log", "[1]\nnoise\n")]);
    sandbox.stdout("tabmill run sort in.log --log-format '[$n]' -o sorted");
    sandbox.prints("mr-table print sorted", "[1]\nnoise\n");
    for format in ["csv", "jsonl"] {
        sandbox.fails(&format!("mr-table print sorted --to {format}"), 1, &["`noise`", "--to"]);
    }
}
