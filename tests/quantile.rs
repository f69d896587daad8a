//! The k-th value, the median and quantiles, against sorting in memory.

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::distributions::lines;
use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table, tenths};

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn ranks_equal_sorting(
        mut values in vec(-40..40i64, 1..300),
        k in 1..300usize,
        shape in Shape::any(),
    ) {
        let row = |&value: &i64| ["x".to_owned(), tenths(value)];
        let sandbox = Sandbox::with(&[("in.tsv", &table(values.iter().map(row)))]);
        values.sort();
        let n = values.len();
        let k = (k - 1) % n + 1;

        let ranks = [("0", 1), ("0.07", (7 * n).div_ceil(100)), ("1", n)];
        let quantiles = ranks.map(|(share, rank)| [share.to_owned(), tenths(values[rank - 1])]);
        shape.check(&sandbox, "quantile", "--by 2 --at 0,0.07,1", &table(quantiles));

        let kth = shape.run(&format!("kth in.tsv --by 2 -k {k}"));
        sandbox.prints(&kth, lines([tenths(values[n - k])]));

        let median = (values[(n - 1) / 2] + values[n / 2]) as f64 / 20.0;
        sandbox.prints(&shape.run("median in.tsv --by 2"), lines([median]));

        let top = values.iter().rev().take(k).map(row);
        shape.check(&sandbox, "topk", &format!("--by 2 -k {k}"), &table(top));
    }
}

#[test]
fn selection_takes_few_rounds_on_any_distribution() {
    let n = 100_000u128;
    // Each gives the value at a place in sorted order.
    let distributions: [fn(u128) -> u128; 5] = [
        |_| 7,
        |place| place + place / 50_000 * 10u128.pow(15),
        |place| place.pow(5),
        |place| place / 9000,
        |place| place + place / 99_999 * 10u128.pow(30),
    ];
    // The two files are unlike each other, so that no buffer's own quantile is the answer.
    let is_in_first = |place: &u128| place.is_multiple_of(3) && *place < n * 2 / 3;
    for value_at in distributions {
        let first = lines((0..n).filter(is_in_first).map(value_at));
        let second = lines((0..n).filter(|place| !is_in_first(place)).map(value_at));
        let sandbox = Sandbox::with(&[("in/a", &first), ("in/b", &second)]);
        let wanted = format!("0.3\t{}\n0.5\t{}\n", value_at(29_999), value_at(49_999));
        sandbox.prints("tabmill run quantile in --at 0.3,0.5 --stats run.json", wanted);
        assert!(sandbox.read("run.json").find_iter(r#""round":"#).count() <= 2);
    }
}

/// The number that stands between the first `start` and the end of its line.
fn number_after(text: &[u8], start: &str) -> u64 {
    let (_, rest) = text.split_once_str(start).unwrap();
    rest.lines().next().unwrap().to_str().unwrap().parse().unwrap()
}

#[test]
fn an_estimated_quantile_is_within_its_stated_bound() {
    // These are the numbers from 1 to 100,000 in a scattered order, so each is its own rank.
    let values = (1..=100_000u64).map(|n| n * 7919 % 100_000 + 1);
    let sandbox = Sandbox::with(&[("in", &lines(values))]);
    let run = sandbox.run("tabmill run quantile in --at 0.3 --tolerance 0.001 --split-size 200K");
    let output = run.success().get_output().clone();
    let value = number_after(&output.stdout, "\t");
    let bound = number_after(&output.stderr, "rank-error=");
    assert!((1..=100).contains(&bound), "{bound}");
    assert!(value.abs_diff(30_000) <= bound, "{value}, {bound}");
}

#[test]
fn questions_with_no_answer_are_errors() {
    let sandbox = Sandbox::with(&[("empty", ""), ("three", "b\t1\na\t2\nc\tNaN\n")]);
    sandbox.prints("tabmill run median three --by 1:text", "b\n");
    sandbox.fails("tabmill run median empty -o out", 1, &["no values"]);
    sandbox.fails("tabmill run median three --by 2", 1, &["line 3", "`NaN`"]);
    sandbox.fails("tabmill run kth three --by 2 -k 3 --max-bad 1", 1, &["beyond the 2 values"]);
    sandbox.fails("tabmill run kth three -k 0", 2, &["-k"]);
    sandbox.fails("tabmill run quantile three --at 1.5", 2, &["from 0 to 1"]);
}
