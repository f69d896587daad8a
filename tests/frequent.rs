//! The most frequent keys, against counting in memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::distributions::{lines, zipf};
use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table};

/// Each key with its count, by falling count and then by key.
fn by_count<T: Ord>(keys: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// The result that is wanted for the `k` most frequent of these keys.
fn most_frequent<T: Ord + ToString>(k: usize, keys: impl IntoIterator<Item = T>) -> String {
    let top = by_count(keys).into_iter().take(k);
    table(top.map(|(key, count)| [key.to_string(), count.to_string()]))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn frequent_equals_counting(
        keys in vec("1|1|1|2|2|[0-9]{1,2}", 0..300),
        k in 1..9usize,
        shape in Shape::any(),
    ) {
        let sandbox = Sandbox::with(&[("in.tsv", &lines(&keys))]);
        let wanted = most_frequent(k, &keys);
        for call in [
            "frequent in.tsv",
            "frequent in.tsv --key 1 --sketch-above 0",
            "frequent-approx in.tsv",
        ] {
            sandbox.prints(&shape.run(&format!("{call} -k {k}")), &wanted);
        }
        shape.check_pipe(&sandbox, "frequent", &format!("-k {k}"), &wanted);
        sandbox.prints(&format!("mr-frequent scan -k {k} < in.tsv"), &wanted);

        let as_numbers = most_frequent(k, keys.iter().map(|key| key.parse::<usize>().unwrap()));
        sandbox.prints(&format!("mr-frequent scan -k {k} --range 0..99 < in.tsv"), as_numbers);
    }
}

#[test]
fn estimated_counts_are_within_their_stated_bound() {
    let keys = || zipf(400_000, 1e9);
    let sandbox = Sandbox::with(&[("in", &lines(keys()))]);
    let run = sandbox.run("tabmill run frequent-approx in -k 200 --split-size 1M");
    let run = run.success().stderr(contains("error-bound=17\n"));
    let mut estimates = BTreeMap::<u64, usize>::new();
    for line in run.get_output().stdout.to_str().unwrap().lines() {
        let (key, count) = line.split_once('\t').unwrap();
        estimates.insert(key.parse().unwrap(), count.parse().unwrap());
    }

    let ranked = by_count(keys());
    let exact: BTreeMap<_, _> = ranked.iter().copied().collect();
    for (key, estimate) in &estimates {
        assert!((exact[key]..=exact[key] + 17).contains(estimate), "{key}: {estimate}");
    }
    assert!(ranked[..150].iter().all(|(key, _)| estimates.contains_key(key)));

    let by_shortlist = "tabmill run frequent in -k 9 --sketch-above 0 --stats run.json";
    sandbox.prints(by_shortlist, most_frequent(9, keys()));
    assert!(sandbox.read("run.json").contains_str("\"proved\": 1"));
}

#[test]
fn long_keys_change_no_count() {
    let keys = || zipf(3000, 2000.0).map(|n| format!("{n:04000}"));
    let sandbox = Sandbox::with(&[("in", &lines(keys()))]);
    let run = "tabmill run frequent in -k 300 --memory 4M --sketch-above 0";
    sandbox.prints(run, most_frequent(300, keys()));
}

#[test]
fn too_few_candidates_give_a_warning() {
    let run = "seq 20 | tabmill run frequent-approx - --candidates 1";
    Sandbox::new().warns(run, &["fewer than K"]);
}

#[test]
fn an_empty_input_has_no_keys() {
    Sandbox::with(&[("empty", "")]).prints("tabmill run frequent empty", "");
}

#[test]
fn an_array_counts_whole_numbers_within_its_range() {
    let sandbox = Sandbox::with(&[("in", "-2\ta\n4.0\tb\n\tc\n4\td\n")]);
    sandbox.prints("mr-frequent scan --range -2..4 < in", "4\t2\n\t1\n-2\t1\n");
    for number in ["5", "0", "2.5"] {
        let scan = format!("echo {number} | mr-frequent scan --range 1..4");
        sandbox.fails(&scan, 1, &["line 1", "--range"]);
    }
}

#[test]
fn whole_rows_keep_their_true_bytes() {
    let sandbox = Sandbox::with(&[("in.csv", "x,a\\b\n"), ("in.jsonl", "{\"k\":\"a\\tb\"}\n")]);
    for pipeline in ["frequent", "frequent-approx"] {
        let run = |rest| format!("tabmill run {pipeline} {rest} --to csv");
        sandbox.prints(&run("in.csv --no-header"), "x,a\\b,1\n");
        sandbox.prints(&run("in.jsonl"), "\"{\"\"k\"\":\"\"a\\tb\"\"}\",1\n");
    }
}

/// The names of the jobs that a run has started.
fn jobs_of(sandbox: &Sandbox) -> Vec<String> {
    let stats: serde_json::Value = serde_json::from_slice(&sandbox.read("run.json")).unwrap();
    let name_of = |job: &serde_json::Value| job["name"].as_str().unwrap().to_owned();
    stats["jobs"].as_array().unwrap().iter().map(name_of).collect()
}

#[test]
fn the_input_is_read_again_only_if_its_keys_do_not_fit_and_it_is_cheap_to_read() {
    // The first half has few keys, so that one mapper can hold them where the other cannot.
    let keys = || zipf(200_000, 50.0).chain(zipf(200_000, 1e9));
    let sandbox = Sandbox::with(&[("in", &lines(keys())), ("flat", &lines(0..200_000))]);
    sandbox.stdout("gzip -k in; cp in.gz packed");
    for (arguments, jobs) in [
        ("in", &["sketch", "top"][..]),
        ("in --memory 8M --split-size 1M", &["sketch", "recount"]),
        ("in.gz --memory 8M", &["counts", "top"]),
        ("packed --memory 8M", &["counts", "top"]),
    ] {
        let run =
            format!("tabmill run frequent -k 9 --sketch-above 0 --stats run.json {arguments}");
        sandbox.prints(&run, most_frequent(9, keys()));
        assert_eq!(jobs_of(&sandbox), jobs, "{arguments}");
    }
    let run = "tabmill run frequent flat -k 2 --sketch-above 0 --memory 8M --stats run.json";
    sandbox.prints(run, "0\t1\n1\t1\n");
    assert_eq!(jobs_of(&sandbox), ["sketch", "counts", "top"]);
}

#[test]
fn a_pipeline_that_extends_frequent_finds_the_answer_in_recount_or_top() {
    let jobs = "  a: { when: $(recount.proved) = 0, input: $(top), mapper: cut -f 1 }\n  \
                b: { when: $(recount.proved) = 1, input: $(recount), mapper: cut -f 1 }\n";
    let sandbox = Sandbox::with(&[("in", "x\ny\nx\n~\n~\n~\n")]);
    sandbox.write("keys.yaml", format!("extends: frequent\nprint: cat\njobs:\n{jobs}"));
    for size in [0, 99] {
        let run = format!("tabmill run keys.yaml in -k 2 --sketch-above {size} | tr -d '\\t'");
        sandbox.prints(&run, "~\nx\n");
    }
}
