//! Sort, ranks and the most frequent keys, each against sorting in memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table, tenths};

fn lines<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    table(values.into_iter().map(|value| [value]))
}

/// Key n about 1/n times as often as key 1, in no order.
fn zipf(rows: u64, keys: f64) -> impl Iterator<Item = u64> {
    (0..rows).map(move |row| keys.powf((row * 7919 % rows) as f64 / rows as f64) as u64)
}

fn by_count<T: Ord>(keys: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn sort_equals_sorting(mut rows in vec(("[a\x01\x0Bé]{0,2}", prop::option::of(-30..30i64)), 0..200), shape in Shape::any()) {
        let line = |(text, number): &(String, Option<i64>)| format!("{text}\t{}", number.map(tenths).unwrap_or_default());
        let (sandbox, shape) = (Sandbox::with(&[("in.tsv", &lines(rows.iter().map(line)))]), shape.without_combiner());
        rows.sort_by_key(line);
        shape.check(&sandbox, "sort", "", &lines(rows.iter().map(line)));
        rows.sort_by_key(|(_, number)| (number.is_none(), *number));
        shape.check(&sandbox, "sort", "--by 2 --range -1..2", &lines(rows.iter().map(line)));
        rows.sort_by_key(|(text, _)| (text.is_empty(), Reverse(text.clone())));
        shape.check(&sandbox, "sort", "--by 1:desc,2:num", &lines(rows.iter().map(line)));
    }

    #[test]
    fn lone_numbers_keep_their_spelling(mut rows in vec("-?[1-3]0?(\\.[05]0?)?|0|0\\.5|-0|07|1e1", 0..300), shape in Shape::any(), is_plain: bool) {
        rows.retain(|row| !is_plain || !["-0", "07", "1e1"].contains(&&**row));
        let sandbox = Sandbox::with(&[("in.tsv", &lines(&rows))]);
        rows.sort_by_key(|row| (-(row.parse::<f64>().unwrap() * 10.0) as i64, row.clone()));
        sandbox.prints(&shape.run(&sandbox, "sort in.tsv --by 1:num:desc"), lines(&rows));
    }

    #[test]
    fn ranks_equal_sorting(mut values in vec(-40..40i64, 1..300), k in 1..300usize, shape in Shape::any()) {
        let sandbox = Sandbox::with(&[("in.tsv", &table(values.iter().map(|&value| ["x".to_owned(), tenths(value)])))]);
        values.sort();
        let (n, k) = (values.len(), (k - 1) % values.len() + 1);
        let wanted = [("0", 1), ("0.07", (7 * n).div_ceil(100)), ("1", n)].map(|(q, rank)| [q.to_owned(), tenths(values[rank - 1])]);
        shape.check(&sandbox, "quantile", "--by 2 --at 0,0.07,1", &table(wanted));
        sandbox.prints(&shape.run(&sandbox, &format!("kth in.tsv --by 2 -k {k}")), lines([tenths(values[n - k])]));
        sandbox.prints(&shape.run(&sandbox, "median in.tsv --by 2"), lines([(values[(n - 1) / 2] + values[n / 2]) as f64 / 20.0]));
        let top = values.iter().rev().take(k).map(|&value| ["x".to_owned(), tenths(value)]);
        shape.check(&sandbox, "topk", &format!("--by 2 -k {k}"), &table(top));
    }

    #[test]
    fn frequent_equals_counting(keys in vec("1|1|1|2|2|[0-9]{1,2}", 0..300), k in 1..9usize, shape in Shape::any()) {
        let sandbox = Sandbox::with(&[("in.tsv", &lines(&keys))]);
        let wanted = table(by_count(&keys).iter().take(k).map(|(key, count)| [key.to_string(), count.to_string()]));
        for call in ["frequent in.tsv", "frequent in.tsv --key 1 --sketch-above 0", "frequent-approx in.tsv"] {
            sandbox.prints(&shape.run(&sandbox, &format!("{call} -k {k}")), &wanted);
        }
        shape.check_pipe(&sandbox, "frequent", &format!("-k {k}"), &wanted);
        sandbox.prints(&format!("mr-frequent scan -k {k} < in.tsv"), &wanted);
        let numbers = by_count(keys.iter().map(|key| key.parse::<usize>().unwrap()));
        sandbox.prints(&format!("mr-frequent scan -k {k} --range 0..99 < in.tsv"), table(numbers.iter().take(k).map(|&(key, count)| [key, count])));
    }
}

#[test]
fn no_part_is_twice_the_mean() {
    let hot =
        (0..20_000).map(|n| format!("{}\t{n}", if n % 2 == 0 { 5000 } else { n * n % 10_007 }));
    for text in [lines(0..20_000), lines((0..20_000).rev()), lines(zipf(20_000, 30.0)), lines(hot)]
    {
        let sandbox = Sandbox::with(&[("in.tsv", &text)]);
        let sizes = sandbox.stdout("tabmill run sort in.tsv --by 1:num --reducers 16 --split-size 30K -o out; cat out/part-* | sort -cn; grep -hc '' out/part-*");
        let sizes: Vec<usize> =
            sizes.lines().map(|size| size.to_str().unwrap().parse().unwrap()).collect();
        assert!(
            sizes.iter().sum::<usize>() == 20_000 && sizes.iter().all(|&size| size <= 2500),
            "{sizes:?}"
        );
    }
}

#[test]
fn the_partitioner_deals_as_hadoop_does() {
    let sandbox = Sandbox::with(&[("in", "a\t1\nb\t9\nc\t5\nd\t-4\n")]);
    sandbox.prints("mr-partition hash --buckets 3 < in | cut -c 1", "2\n0\n1\n2\n");
    sandbox.prints(
        "mr-partition range --by 2 --range 0..10 --buckets 3 --into a/b < in; cd a/b; grep '' part*",
        "part-00000:a\t1\npart-00000:d\t-4\npart-00001:c\t5\npart-00002:b\t9\n",
    );
    sandbox.stdout("mr-partition sample < in | sort | mr-partition cuts --buckets 4 > cuts");
    sandbox.prints("mr-partition range --cuts cuts < in | cut -f 2", "a\nb\nc\nd\n");
    let job = "tabmill streaming -files cuts -input in -output out -mapper 'mr-sort map --cuts cuts' -numReduceTasks 3";
    sandbox.fails(job, 1, &["4 buckets", "3 reducers"]);
    sandbox.fails("mr-sort map < in | tac | mr-sort reduce", 1, &["LC_ALL=C sort"]);
}

#[test]
fn selection_takes_few_rounds_on_any_distribution() {
    let n = 100_000u128;
    let shapes: [fn(u128) -> u128; 5] = [
        |_| 7,
        |at| at + at / 50_000 * 10u128.pow(15),
        |at| at * at * at * at * at,
        |at| at / 9000,
        |at| at + at / 99_999 * 10u128.pow(30),
    ];
    for value in shapes {
        // Interleaved in unlike files, so that no buffer's own quantile is the answer.
        let [low, high] = [true, false].map(|is_low| {
            lines((0..n).filter(|at| (at % 3 == 0 && *at < n * 2 / 3) == is_low).map(value))
        });
        let sandbox = Sandbox::with(&[("in/a", &low), ("in/b", &high)]);
        let wanted = format!("0.3\t{}\n0.5\t{}\n", value(29_999), value(49_999));
        sandbox.prints("tabmill run quantile in --at 0.3,0.5 --stats run.json", wanted);
        assert!(sandbox.read("run.json").find_iter("rounds-to-come").count() <= 1);
    }
}

#[test]
fn an_estimated_quantile_is_within_its_stated_bound() {
    let sandbox =
        Sandbox::with(&[("in", &lines((1..=100_000u64).map(|n| n * 7919 % 100_000 + 1)))]);
    let output = sandbox
        .run("tabmill run quantile in --at 0.3 --tolerance 0.001 --split-size 200K")
        .success()
        .get_output()
        .clone();
    let number_after = |text: &[u8], start| {
        text.split_once_str(start)
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let (value, bound) =
        (number_after(&output.stdout, "\t"), number_after(&output.stderr, "rank-error="));
    assert!((1..=100).contains(&bound) && value.abs_diff(30_000) <= bound, "{value}, {bound}");
}

#[test]
fn estimated_counts_are_within_their_stated_bound() {
    let (sandbox, counts) =
        (Sandbox::with(&[("in", &lines(zipf(400_000, 1e9)))]), by_count(zipf(400_000, 1e9)));
    let run = sandbox
        .run("tabmill run frequent-approx in -k 200 --split-size 1M")
        .success()
        .stderr(contains("error-bound=17\n"));
    let (exact, printed): (BTreeMap<_, _>, _) =
        (counts.iter().copied().collect(), run.get_output().stdout.to_str().unwrap());
    let rows: Vec<(u64, usize)> = printed
        .lines()
        .map(|line| line.split_once('\t').unwrap())
        .map(|(key, count)| (key.parse().unwrap(), count.parse().unwrap()))
        .collect();
    assert!(rows.iter().all(|(key, count)| (exact[key]..=exact[key] + 17).contains(count)));
    assert!(counts[..150].iter().all(|(key, _)| rows.iter().any(|row| row.0 == *key)));
    let wanted = table(counts[..9].iter().map(|&(key, count)| [key, count as u64]));
    sandbox.prints("tabmill run frequent in -k 9 --sketch-above 0 --stats run.json", wanted);
    assert!(sandbox.read("run.json").contains_str("\"proved\": 1"));
}

#[test]
fn questions_with_no_answer_are_errors() {
    let sandbox = Sandbox::with(&[("empty", ""), ("three", "b\t1\na\t2\nc\tNaN\n")]);
    sandbox
        .prints("tabmill run sort empty; tabmill run frequent empty; tabmill run topk empty", "");
    sandbox.prints(
        "tabmill run median three --by 1:text; tabmill run topk three --by 1:text -k 1",
        "b\nc\tNaN\n",
    );
    sandbox.fails("tabmill run median empty -o out", 1, &["no values"]);
    sandbox.fails("tabmill run median three --by 2", 1, &["line 3", "`NaN`"]);
    sandbox.fails("tabmill run kth three --by 2 -k 3 --max-bad 1", 1, &["beyond the 2 values"]);
    sandbox.fails("tabmill run kth three -k 0", 2, &["-k"]);
    sandbox.fails("tabmill run quantile three --at 1.5", 2, &["from 0 to 1"]);
    sandbox.fails("echo 5 | mr-frequent scan --range 1..4", 1, &["line 1", "--range"]);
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
fn long_keys_change_no_count() {
    let key = |n: u64| format!("{n:04000}");
    let sandbox = Sandbox::with(&[("in", &lines(zipf(3000, 2000.0).map(key)))]);
    let wanted = by_count(zipf(3000, 2000.0))
        .into_iter()
        .take(300)
        .map(|(n, count)| [key(n), count.to_string()]);
    sandbox.prints("tabmill run frequent in -k 300 --memory 4M --sketch-above 0", table(wanted));
    sandbox.warns("seq 20 | tabmill run frequent-approx - --candidates 1", &["fewer than K"]);
}
