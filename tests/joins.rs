//! Every strategy and type of join against a nested loop, and Bloom filters as a tool.

use bstr::ByteSlice;
use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table};

const STRATEGIES: [&str; 5] =
    ["join", "join-replicated", "join-repartition", "join-semi", "join-bloom"];
const TYPES: [&str; 6] = ["inner", "left", "right", "full", "semi", "anti"];

type Row = [String; 3];

/// On the first two columns.
fn nested_loop(left: &[Row], right: &[Row], kind: &str) -> String {
    let matches = |a: &Row, b: &Row| a[..2] == b[..2] && !a[..2].contains(&String::new());
    let (blank, mut rows) = (Row::default(), Vec::new());
    for a in left {
        let found: Vec<_> = right.iter().filter(|b| matches(a, b)).collect();
        match (kind, found.is_empty()) {
            ("semi", false) | ("anti", true) => rows.push(a.to_vec()),
            ("semi" | "anti", _) => {}
            ("left" | "full", true) => rows.push([a.clone(), blank.clone()].concat()),
            _ => rows.extend(found.into_iter().map(|b| [a.clone(), b.clone()].concat())),
        }
    }
    let lone = right
        .iter()
        .filter(|b| ["right", "full"].contains(&kind) && !left.iter().any(|a| matches(a, b)));
    rows.extend(lone.map(|b| [blank.clone(), b.clone()].concat()));
    rows.sort_by_key(|row| row.join("\t"));
    table(rows)
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    vec(
        ("|1|01|a\x01|a key that is too long for a slot", "[xy]?", "[p-s]").prop_map(Row::from),
        1..60,
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(5))]
    #[test]
    fn all_equal_a_nested_loop(left in rows(), right in rows(), shape in Shape::any(), is_self_join: bool) {
        let sandbox = Sandbox::with(&[("left.tsv", &table(&left)), ("right.tsv", &table(&right))]);
        let (name, right) = if is_self_join { ("left.tsv", &left) } else { ("right.tsv", &right) };
        let kept: Vec<_> = right.iter().filter(|row| row[2] != "p").cloned().collect();
        for kind in TYPES {
            let (flags, wanted) = (format!("--on 1,2 --type {kind} --right-where '3 != p'"), nested_loop(&left, &kept, kind));
            for strategy in STRATEGIES.iter().filter(|&&strategy| (strategy, kind) != ("join-replicated", "full")) {
                let shape = if *strategy == "join-replicated" { shape.clone().with_room() } else { shape.clone() };
                let run = shape.run(&sandbox, &format!("{strategy} --left left.tsv --right {name} {flags}"));
                sandbox.prints(&format!("{run} | sort"), &wanted);
            }
            let maps = format!("(mr-join map --side left {flags} < left.tsv; mr-join map --side right {flags} < {name})");
            sandbox.prints(&format!("{} | sort", shape.clone().without_combiner().pipe(&maps, "join", &flags)), &wanted);
        }
    }
}

#[test]
fn each_side_has_its_own_format_and_names() {
    let sandbox = Sandbox::with(&[
        ("a.csv", "id,name,name_right\r\n1.0,\"x\ty\",z\r\n2,short\r\n"),
        ("b.txt", "name\tid\nC:\\temp\t1\nd\t2\t\n"),
        ("c.jsonl", "{\"user\": {\"id\": 2}}\n"),
    ]);
    for strategy in STRATEGIES {
        let run = format!("tabmill run {strategy} --left a.csv --reducers 1");
        sandbox.prints(
            &format!("{run} --right b.txt --on id:num=id --to csv"),
            "id,name,name_right,name_right_right,id_right\n1.0,x\ty,z,C:\\temp,1\n2,short,,d,2\n",
        );
        sandbox.prints(
            &format!("{run} --right c.jsonl --on id=user.id"),
            "id\tname\tname_right\tright\n2\tshort\t\t{\"user\": {\"id\": 2}}\n",
        );
    }
}

#[test]
fn the_shanghai_example() {
    let cities = "tabmill run $REPO/pipelines/examples/shanghai.yaml | cut -f 7 | sort -u";
    Sandbox::new().prints(cities, "Shanghai\ncity\n");
}

#[test]
fn a_folder_and_an_empty_side() {
    let sandbox = Sandbox::with(&[("a.csv", "k,v\n1,\"a\nb\"\n"), ("none.csv", "k,w\n")]);
    sandbox.stdout("tabmill run filter a.csv -o parts; mkdir nothing");
    for strategy in STRATEGIES {
        let run = format!("tabmill run {strategy} --left parts --on k");
        sandbox.prints(
            &format!("{run} --right none.csv --type left"),
            "k\tv\tk_right\tw\n1\ta\\nb\t\t\n",
        );
        sandbox.prints(&format!("{run} --right nothing --type anti"), "k\tv\n1\ta\\nb\n");
    }
}

#[test]
fn join_says_what_it_picks() {
    let sandbox = Sandbox::new();
    sandbox.write("few.tsv", "7\tx\n");
    sandbox.write("many.tsv", table((0..3000).map(|n| [n, n % 10, n / 1000])));
    sandbox.write("late.tsv", table((0..60_000).map(|n| [n, n / 50_000])));
    for (arguments, said) in [
        ("--left few.tsv --right many.tsv", "replicated, since the left side"),
        ("--left many.tsv --right few.tsv", "replicated, since the right side"),
        ("--left many.tsv --right few.tsv --type full", "repartition"),
        ("--left many.tsv --right many.tsv --memory 64K", "repartition"),
        ("--left many.tsv --right many.tsv --memory 64K --right-where '2 = 1'", "bloom"),
        ("--left few.tsv --right late.tsv --type left --memory 64K", "repartition"),
        (
            "--left late.tsv --right late.tsv --memory 1M --right-where '2 = 1'",
            "repartition after all",
        ),
    ] {
        sandbox
            .run(&format!("tabmill run join --on 1 {arguments}"))
            .success()
            .stderr(contains(said));
    }
}

#[test]
fn what_a_map_side_join_cannot_do_is_refused() {
    let sandbox = Sandbox::with(&[("a.tsv", &table((0..3000).map(|n| [n])))]);
    let run = "tabmill run join-replicated --left a.tsv --right a.tsv --on 1 -o out";
    sandbox.fails(&format!("{run} --type full"), 2, &["--type full", "join-repartition"]);
    sandbox.fails(&format!("{run} --memory 64K"), 1, &["join-repartition", "join-bloom"]);
    sandbox.fails(&format!("{run} --on 1,2=1"), 2, &["--on"]);
}

#[test]
fn bad_rows_of_both_sides_count_together() {
    let sandbox = Sandbox::with(&[("a.tsv", "1\nx\n"), ("b.tsv", "1\ny\n")]);
    for strategy in STRATEGIES {
        let run = format!("tabmill run {strategy} --left a.tsv --right b.tsv --on 1:num");
        sandbox.fails(&format!("{run} --max-bad 1"), 1, &["--max-bad 1"]);
        sandbox.prints(&format!("{run} --max-bad 2"), "1\t1\n");
    }
}

#[test]
fn one_key_may_outgrow_the_memory_on_either_side() {
    let sandbox = Sandbox::with(&[
        ("hot.tsv", &table((0..20_000).map(|n| [7, n]))),
        ("two.tsv", "7\ta\n7\tb\n"),
    ]);
    for sides in ["--left hot.tsv --right two.tsv", "--left two.tsv --right hot.tsv"] {
        sandbox.prints(
            &format!("tabmill run join-repartition {sides} --on 1 --memory 32K | sort -u | wc -l"),
            "40000\n",
        );
    }
}

#[test]
fn semi_and_bloom_drop_rows_before_the_shuffle() {
    let sandbox =
        Sandbox::with(&[("left.tsv", &table((0..2000).map(|n| [n]))), ("right.tsv", "7\n")]);
    sandbox.stdout("mr-join keys --on 1 < right.tsv > keys; mr-join bloom --on 1 --capacity 1 < right.tsv > bloom");
    for flag in ["--keys keys", "--bloom bloom"] {
        let map = format!("mr-join map --side left --on 1 {flag} < left.tsv");
        sandbox.prints(&format!("{map} --left-width 1"), "7\t27\n");
        sandbox.prints(&format!("{map} --left-width 1 --type anti | wc -l"), "2000\n");
        sandbox.fails(
            &format!("{map} | sort | mr-join reduce --on 1 --type anti"),
            1,
            &["another --type"],
        );
    }
}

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
    assert!(
        sandbox
            .stdout("mr-bloom info folder")
            .lines()
            .any(|line| line.starts_with(b"estimated keys\t50")
                || line.starts_with(b"estimated keys\t49"))
    );
}

/// Stored filters must stay readable, and keep their keys.
#[test]
fn the_stored_form_is_fixed() {
    let stored = "00000\ttabmill-bloom=1 hash=xxh3-128 seed=0 bits=512 hashes=7 key=text,num\tAAIAAAAAAAAAAAAAAAABABAAAAAAEAAAABCAgAAAAAAAAEAAAAEAAAAAAAAAAAAAAAAACAAAAQgAAAAAACE=\t50657403eff72920\n";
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
    sandbox.stdout("mr-bloom map --capacity 99999 < in > good; mr-bloom map --capacity 99999 --key 1:num < in > typed");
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
    sandbox.fails("mr-bloom info in.csv.gz", 1, &["compressed"]);
    sandbox.warns("seq 9999 | tabmill run bloom - --capacity 9 -o out", &["--capacity"]);
}

#[test]
fn no_field_lands_under_the_wrong_name() {
    let sandbox =
        Sandbox::with(&[("short", "1\ta\n1\n"), ("long", "1\n2\tb\n"), ("named.csv", "k\n1\n")]);
    for strategy in STRATEGIES {
        let run = format!("tabmill run {strategy} --right named.csv --on 1=k");
        sandbox
            .prints(&format!("{run} --left short | sort"), "1\t\t1\n1\ta\t1\nleft_1\tleft_2\tk\n");
        sandbox.fails(&format!("{run} --left long"), 1, &["line 2", "2 fields"]);
    }
}
