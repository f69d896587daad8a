//! Bloom filters as a tool, and `filter` with a set of keys.

use crate::sandbox::Sandbox;
use crate::shapes::table;

#[test]
fn a_filter_is_the_same_however_it_was_built() {
    let sandbox = Sandbox::with(&[("in.tsv", &table((0..50_000).map(|n| [n, n % 3])))]);
    for size in ["", "--capacity 100000"] {
        let run = format!("tabmill run bloom in.tsv --key 1 {size}");
        sandbox.prints(&format!("{run} --split-size 30K --reducers 3"), sandbox.stdout(&run));
    }
    sandbox.stdout("tabmill run bloom in.tsv --key 1 --capacity 100000 -o folder");
    let maps =
        "for n in 1 2; do split -n l/$n/2 in.tsv | mr-bloom map --key 1 --capacity 100000; done";
    sandbox.prints(&format!("{maps} | mr-bloom or"), sandbox.read("folder/part-00000"));
    sandbox.prints("mr-bloom test folder --key 1 < in.tsv", sandbox.read("in.tsv"));
    let estimate = sandbox.stdout("mr-bloom info folder | grep '^estimated keys' | cut -f 2");
    let estimate: u32 = estimate.to_string().trim().parse().unwrap();
    assert!((49_000..51_000).contains(&estimate), "{estimate}");
}

/// Stored filters must stay readable, and keep their keys.
#[test]
fn the_stored_form_is_fixed() {
    let stored = "00000\ttabmill-bloom=1 hash=xxh3-128 seed=0 bits=512 hashes=7 key=text,num\t\
        AAIAAAAAAAAAAAAAAAABABAAAAAAEAAAABCAgAAAAAAAAEAAAAEAAAAAAAAAAAAAAAAACAAAAQgAAAAAACE=\t\
        50657403eff72920\n";
    let sandbox = Sandbox::with(&[("stored", stored), ("in.tsv", "a\t1\nb\t-2.5\n")]);
    sandbox.prints("mr-bloom map --key 1,2:num --capacity 2 < in.tsv", stored);
    sandbox.prints("printf 'a\\t1.0\\na\\t2\\n' | mr-bloom test stored", "a\t1.0\n");
}

#[test]
fn filters_intersect_and_may_be_empty() {
    let sandbox = Sandbox::with(&[("ab", "a\nb\n"), ("bc", "b\nc\n"), ("none", "")]);
    sandbox.stdout(
        "for name in ab bc none; do tabmill run bloom $name --capacity 99 > $name.bloom; done",
    );
    sandbox.prints("cat ab bc | mr-bloom test <(mr-bloom and ab.bloom bc.bloom)", "b\nb\n");
    sandbox.prints("cat ab | mr-bloom test <(mr-bloom or none.bloom bc.bloom) --invert", "a\n");
    sandbox.prints("mr-bloom test none.bloom < ab", "");
}

#[test]
fn unlike_damaged_and_huge_filters_are_refused() {
    let sandbox = Sandbox::with(&[("in", "1\n")]);
    sandbox.stdout("mr-bloom map --capacity 99999 < in > good");
    sandbox.stdout("mr-bloom map --capacity 99999 --key 1:num < in > typed");
    sandbox.fails("mr-bloom or good typed", 1, &["do not match"]);
    sandbox.fails("mr-bloom test typed --key 1:time < in", 1, &["num"]);
    for (damage, cause) in [
        ("head -n 2", "cut off"),
        ("head -c 90", "cut off"),
        ("sed s/seed=0/seed=1/", "damaged"),
        ("sed s/bloom=1/bloom=2/", "later"),
        ("head -c 0", "empty"),
    ] {
        sandbox.fails(&format!("{damage} good > bad; mr-bloom test bad < in"), 1, &["bad", cause]);
    }
    sandbox.fails(
        "ulimit -v 500000; mr-bloom map --capacity 99999999999 < in",
        1,
        &["limit of 2 GiB"],
    );
}

#[test]
fn rows_are_filtered_by_a_key_file_or_a_filter() {
    let sandbox = Sandbox::with(&[
        ("in.csv", "id,city\n1,\"a\tb\"\n2,c\n"),
        ("cities.csv", "city\n\"a\tb\"\n"),
    ]);
    sandbox.stdout(
        "tabmill run distinct cities.csv --key city -o keys; tabmill run bloom cities.csv > bloom",
    );
    for set in ["--keys keys", "--bloom bloom"] {
        sandbox
            .prints(&format!("tabmill run filter in.csv {set} --key city --select id"), "id\n1\n");
        sandbox.prints(
            &format!("tabmill run filter in.csv {set} --key city --invert"),
            "id\tcity\n2\tc\n",
        );
    }
}

#[test]
fn a_set_that_cannot_match_is_refused() {
    let sandbox = Sandbox::with(&[("in.csv", "a,day\n1,2024-01-15\n")]);
    sandbox.stdout("gzip -k in.csv; tabmill run bloom in.csv --key a,day:month > two");
    sandbox.prints("tabmill run filter in.csv --bloom two --key a,day --select a", "a\n1\n");
    sandbox.fails("tabmill run filter in.csv --bloom two --key a", 1, &["text,month"]);
    sandbox.fails("tabmill run filter in.csv --keys in.csv --key a", 1, &["must be TSV"]);
    sandbox.fails("mr-bloom info in.csv.gz", 1, &["not from `mr-bloom`"]);
    sandbox.warns("seq 9999 | tabmill run bloom - --capacity 9 -o out", &["--capacity"]);
}
