use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Edge, NO_ROOM, count_of, edges, rows_and_jobs, task_flags};
use crate::sandbox::Sandbox;

/// The model, in hundredths: Bellman and Ford's algorithm.
fn distances(edges: &[(&Edge, u64)], is_undirected: bool) -> String {
    let mut known = BTreeMap::from([("a0", 0)]);
    for _ in edges {
        for ([source, target], weight) in edges {
            for (from, to) in [(source, target), (target, source)]
                .into_iter()
                .take(1 + usize::from(is_undirected))
            {
                if !to.is_empty()
                    && let Some(&distance) = known.get(&from[..])
                {
                    let least = known.entry(to).or_insert(u64::MAX);
                    *least = (distance + weight).min(*least);
                }
            }
        }
    }
    known.iter().map(|(node, &distance)| format!("{node}\t{}\n", distance as f64 / 100.0)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn one_answer_in_memory_in_rounds_and_from_disk(
        edges in edges(),
        weights in vec(prop_oneof![0..3u64, 0..2000u64], 71),
        has_weights: bool,
        is_undirected: bool,
        tasks in task_flags(),
        memory in select(&[NO_ROOM, "--memory 4K", "--memory 20K"]),
        rounds in select(&[1, 2, 20]),
    ) {
        let weighted: Vec<_> = edges.iter().zip(weights).map(|(edge, weight)| (edge, if has_weights { weight } else { 100 })).collect();
        let row = |(edge, weight): &(&Edge, u64)| format!("{}\t{}\n", edge.join("\t"), *weight as f64 / 100.0);
        let sandbox = Sandbox::with(&[("in.tsv", &String::from_iter(weighted.iter().map(row)))]);
        let wanted = distances(&weighted, is_undirected);

        let weight = if has_weights { "--weight 3" } else { "" };
        let direction = if is_undirected { "--undirected" } else { "" };
        let run = format!("tabmill paths in.tsv --from a0 {weight} {direction} {tasks}");
        sandbox.prints(&run, &wanted);
        let (rows, jobs) = rows_and_jobs(&sandbox, &format!("{run} {memory} --rounds {rounds}"));
        prop_assert_eq!(rows, wanted);
        // A graph of a few edges fits in any but the least of these budgets.
        if jobs != ["whole"] || memory == NO_ROOM {
            prop_assert!((1..=rounds).contains(&count_of("search", &jobs)));
        }
    }
}

#[test]
fn a_long_path_takes_no_more_rounds_than_allowed() {
    let sandbox = Sandbox::new();
    let grid = r#"{ print $1 "\t" $1 + 1 "\t" $1 % 7 / 4; print $1 "\t" $1 + 60 "\t" $1 % 11 }"#;
    sandbox.stdout(&format!("seq 6000 | awk '{grid}' > in.tsv"));
    for weight in ["", "--weight 3 --undirected"] {
        let run = format!("tabmill paths in.tsv --from 1 {weight}");
        let (rows, jobs) = rows_and_jobs(&sandbox, &format!("{run} --memory 40K --rounds 3"));
        assert_eq!((count_of("search", &jobs), count_of("finish", &jobs)), (3, 1));
        sandbox.prints(&run, rows);
    }
}

#[test]
fn the_rounds_go_on_while_too_much_is_left_for_one_task() {
    let sandbox = Sandbox::new();
    sandbox.stdout(r#"seq 5 | awk '{ print $1 "\t" $1 + 1 } END { for (n = 10; n < 9000; n++) print n "\t" n + 1 }' > in.tsv"#);
    let run = "tabmill paths in.tsv --from 1 --memory 40K --rounds 2 --finish-bytes 1000";
    let (rows, jobs) = rows_and_jobs(&sandbox, run);
    assert_eq!((count_of("search", &jobs), count_of("finish", &jobs)), (5, 0));
    sandbox.prints("tabmill paths in.tsv --from 1", rows);
}

#[test]
fn distances_are_exact_at_any_size() {
    let sandbox = Sandbox::with(&[
        ("tenths.csv", "a,b,km\nx,y,0.1\ny,z,0.2\nx,z,5\n"),
        ("floats.tsv", "x\ty\t0.12345678901234566\ny\tz\t1.2345678901234567e-5\n"),
        ("long.tsv", "x\ty\t1e30\ny\tz\t1e-30\n"),
        ("wide.tsv", "x\ty\t1e17\ny\tz\t1e-30\n"),
    ]);
    sandbox.prints_calmly(
        "tabmill paths tenths.csv --from x --weight km",
        "node\tdistance\nx\t0\ny\t0.1\nz\t0.3\n",
    );
    let (rows, jobs) = rows_and_jobs(&sandbox, "tabmill paths floats.tsv --from x --weight 3");
    assert!(rows.ends_with("z\t0.123469134691246894567\n"), "{rows}");
    assert_eq!(jobs, ["whole"]);
    for (file, zeros) in [("long.tsv", 30), ("wide.tsv", 17)] {
        let wanted = format!("z\t1{}.{}1\n", "0".repeat(zeros), "0".repeat(29));
        sandbox.prints(&format!("tabmill paths {file} --from x --weight 3 | tail -1"), wanted);
    }
}

#[test]
fn a_bad_weight_or_start_is_refused() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b,km,gap\nx,y,1,1\nv,w,-2,\n")]);
    for memory in ["", NO_ROOM] {
        let run = format!("tabmill paths in.csv -o out {memory}");
        sandbox.fails(
            &format!("{run} --from x --weight km"),
            1,
            &["line 3", "`-2` is a negative weight"],
        );
        sandbox.fails(&format!("{run} --from x --weight gap"), 1, &["line 3", "no weight"]);
        sandbox.fails(&format!("{run} --from nowhere"), 1, &["`nowhere` is no node"]);
        sandbox
            .prints(&format!("tabmill paths in.csv --from y {memory}"), "node\tdistance\ny\t0\n");
    }
}
