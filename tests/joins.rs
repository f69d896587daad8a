//! Every strategy and type of join, against a nested loop and on the cases that are hard for one.

use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{Shape, table};

const STRATEGIES: [&str; 5] =
    ["join", "join-replicated", "join-repartition", "join-semi", "join-bloom"];
const TYPES: [&str; 6] = ["inner", "left", "right", "full", "semi", "anti"];

/// Two columns of key, and one that a condition tests.
type Row = [String; 3];

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let first_key = "|1|01|a\x01|a key that is too long for a slot";
    vec((first_key, "[xy]?", "[p-s]").prop_map(Row::from), 1..60)
}

/// Whether two rows have the same key, with no value of it missing.
fn matches(left: &Row, right: &Row) -> bool {
    left[..2] == right[..2] && left[..2].iter().all(|value| !value.is_empty())
}

/// The model: the sorted result of comparing every left row with every right row.
fn nested_loop(left: &[Row], right: &[Row], kind: &str) -> String {
    let blank = Row::default();
    let joined = |left: &Row, right: &Row| [&left[..], &right[..]].concat();
    let mut result = Vec::new();
    for row in left {
        let partners: Vec<&Row> = right.iter().filter(|other| matches(row, other)).collect();
        match kind {
            "semi" if !partners.is_empty() => result.push(row.to_vec()),
            "anti" if partners.is_empty() => result.push(row.to_vec()),
            "semi" | "anti" => {}
            "left" | "full" if partners.is_empty() => result.push(joined(row, &blank)),
            _ => result.extend(partners.iter().map(|partner| joined(row, partner))),
        }
    }
    if kind == "right" || kind == "full" {
        for row in right {
            if !left.iter().any(|other| matches(other, row)) {
                result.push(joined(&blank, row));
            }
        }
    }
    result.sort_by_key(|row| row.join("\t"));
    table(result)
}

/// Runs every type of join by every strategy, and in a pipe. With no `right` rows of its own, the
/// left file is joined with itself.
fn check_all_joins(left: &[Row], right: Option<&[Row]>, shape: &Shape) {
    let right_file = if right.is_some() { "right.tsv" } else { "left.tsv" };
    let right = right.unwrap_or(left);
    let sandbox = Sandbox::with(&[("left.tsv", &table(left)), (right_file, &table(right))]);
    let kept: Vec<Row> = right.iter().filter(|row| row[2] != "p").cloned().collect();
    for kind in TYPES {
        let flags = format!("--on 1,2 --type {kind} --right-where '3 != p'");
        let wanted = nested_loop(left, &kept, kind);
        for strategy in STRATEGIES {
            let shape = match strategy {
                "join-replicated" if kind == "full" => continue,
                "join-replicated" => shape.clone().with_room(),
                _ => shape.clone(),
            };
            let call = format!("{strategy} --left left.tsv --right {right_file} {flags}");
            sandbox.prints(&format!("{} | sort", shape.run(&call)), &wanted);
        }
        let maps = format!(
            "(mr-join map --side left {flags} < left.tsv; \
              mr-join map --side right {flags} < {right_file})"
        );
        let pipe = shape.clone().without_combiner().pipe(&maps, "join", &flags);
        sandbox.prints(&format!("{pipe} | sort"), &wanted);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(5))]
    #[test]
    fn all_equal_a_nested_loop(
        left in rows(),
        right in prop::option::of(rows()),
        shape in Shape::any(),
    ) {
        check_all_joins(&left, right.as_deref(), &shape);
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
        ("--left many.tsv --right many.tsv --memory 64K --right-where '2 < 3'", "bloom"),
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
    sandbox.stdout("mr-join keys --on 1 < right.tsv > keys");
    sandbox.stdout("mr-join bloom --on 1 --capacity 1 < right.tsv > bloom");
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

#[test]
fn a_note_of_the_width_is_never_taken_for_a_row() {
    let wide = vec!["k"; 70_000].join("\t");
    let sandbox = Sandbox::with(&[("wide", &format!("{wide}\n")), ("narrow", "a\n")]);
    let join = |left: &str, flags: &str| {
        sandbox.stdout(&format!(
            "(mr-join map --side left {flags} < {left}; mr-join map --side right {flags} < wide) \
             | sort | mr-join reduce {flags}"
        ))
    };
    // A failed `assert_eq!` would print these rows whole.
    assert!(join("wide", "--on 1") == format!("{wide}\t{wide}\n"));
    assert!(join("narrow", "--on 1 --type left") == format!("a{}\n", "\t".repeat(70_000)));
    sandbox.fails(r"printf '\t1row\n' | mr-join reduce --on 1", 1, &["line 1", "mr-join map"]);
}

#[test]
fn rows_that_are_shuffled_in_packets_give_the_same_join() {
    let sandbox = Sandbox::new();
    // Keys repeat, are missing, and are on one side only. A hot one makes its slice spill.
    sandbox.stdout(
        r#"seq 60000 | awk '{ print ($1 % 3 ? $1 % 900 : "hot") "\t" $1 } END { print "\tlone" }' > left
        seq 450 1400 | awk '{ print $1 "\tr"; print $1 "\t" } END { print "hot\tr"; print "\tlone" }' > right"#,
    );
    for kind in ["inner", "left", "right", "full", "semi", "anti"] {
        let pipe = |flag: &str| {
            let flags = format!("--on 1 --type {kind} {flag}");
            sandbox.stdout(&format!(
                "export TABMILL_TASK_MEMORY=1M; for side in left right; do \
                 mr-join map --side $side {flags} < $side; done | sort | mr-join reduce {flags} | sort"
            ))
        };
        assert!(pipe("--packets") == pipe(""), "{kind}");
    }
}

#[test]
fn a_large_join_is_shuffled_in_packets() {
    let sandbox = Sandbox::new();
    sandbox.stdout("seq 45000 | awk '{ printf \"%d\\t%0200d\\n\", $1, $1 }' > in");
    let join = "join-repartition --left in --right in --on 1 --select left.1 --reducers 3";
    sandbox.prints(&format!("tabmill explain {join} | grep -c -e --packets"), "2\n");
    sandbox.prints(&format!("tabmill {join} | sort -n | cmp - <(seq 45000)"), "");
}
