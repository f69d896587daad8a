//! Small files that share a task.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

const CALLS: [&str; 9] = [
    "filter in --where 'n > 3'",
    "distinct in --key name",
    "distinct in --tokens words",
    "groupby in --key name --agg count,sum:n",
    "sort in --by n:num",
    "median in --by n",
    "frequent in --key name -k 2 --sketch-above 0",
    "join-replicated --left in --right in --on name | sort",
    "join-bloom --left in --right in/00* --on name --type full | sort",
];

/// A table as someone may have saved it.
fn file() -> impl Strategy<Value = String> {
    let head = select(&["", "\u{feff}", "A title\n\n"]);
    (head, vec(("[a-c]", 0..9), 0..12), select(&["\n", "\r\n"]), any::<bool>()).prop_map(
        |(head, rows, ending, is_ended)| {
            let rows: String = rows.iter().map(|(name, n)| format!("\n\"{name}\",{n}")).collect();
            format!("{head}name,n{rows}{}", if is_ended { "\n" } else { "" }).replace('\n', ending)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(6))]
    #[test]
    fn files_that_share_a_task_give_what_they_do_alone(
        files in vec((prop_oneof![5 => file(), 1 => Just(String::new())], any::<bool>()), 1..8),
        size in 30..300usize,
    ) {
        let sandbox = Sandbox::with(&[("in/00.csv", "name,n\na,1\n")]);
        for (number, (text, is_compressed)) in (10..).zip(&files) {
            sandbox.write(&format!("in/{number}.csv"), text);
            if *is_compressed {
                sandbox.stdout(&format!("gzip in/{number}.csv"));
            }
        }
        for call in CALLS {
            let (pipeline, arguments) = call.split_once(' ').unwrap();
            let run = |flags: &str| format!("tabmill run {pipeline} {flags} {arguments}");
            let alone = sandbox.stdout(&run(NO_CAPABILITIES));
            sandbox.prints(&run(&format!("--split-size {size}")), alone);
        }
    }
}

#[test]
fn a_later_file_is_checked_and_named_as_the_first_is() {
    let sandbox =
        Sandbox::with(&[("in/a.csv", "name,n\na,1\nb,2\n"), ("in/c.csv", "name,n\nc,3\n")]);
    for (text, said) in [
        ("name,n\na,x\n", "b.csv, line 2, column n"),
        (&format!("name;n\n{}", "a;1\n".repeat(30)), "b.csv, line 1: it starts with `name;n`"),
        ("n,town\n1,a\n", "b.csv, line 1: its header has `n`, `town`"),
        ("name,n\n\"a,1\n", "b.csv, line 2: a quote is not closed"),
    ] {
        sandbox.write("in/b.csv", text);
        sandbox.fails("tabmill run groupby in --agg sum:n", 1, &[said]);
    }
}

#[test]
fn the_header_may_come_after_many_empty_files() {
    let sandbox = Sandbox::with(&[("in/z.csv", "name,n\na,1\n")]);
    sandbox.stdout("for n in 1 2 3 4 5; do gzip < /dev/null > in/$n.csv.gz; done");
    sandbox.prints("tabmill run groupby in --agg sum:n | tail -1", "1\n");
}

#[test]
fn files_that_are_kept_whole_still_go_to_several_tasks() {
    let sandbox = Sandbox::new();
    let rows = "\"a\nb\"\n".repeat(200_000);
    for number in 0..4 {
        sandbox.write(&format!("in/{number}.csv"), format!("name\n{rows}"));
    }
    sandbox
        .prints("tabmill run filter in -j 2 --memory 1G -o out -q && ls out | grep -c part", "2\n");
}

#[test]
fn bad_rows_count_across_the_files_of_a_task() {
    let sandbox = Sandbox::with(&[("ok.csv", "n\n1\n")]);
    (0..9).for_each(|number| sandbox.write(&format!("in/{number}.csv"), "n\nx\n"));
    for strategy in ["replicated", "repartition"] {
        let run =
            format!("tabmill run join-{strategy} --left in --right ok.csv --on n:num --max-bad 3");
        sandbox.fails(&run, 1, &["3.csv, line 2", "more bad rows than --max-bad 3"]);
    }
}

#[test]
fn a_mapper_that_replaces_a_built_in_one_gets_plain_lines() {
    let sandbox = Sandbox::with(&[("in/a", "a\n"), ("in/b", "b\n")]);
    sandbox.stdout("tabmill show filter | sed 's/mapper: .*/mapper: cat/' > own.yaml");
    sandbox.prints("tabmill run own.yaml in", "a\nb\n");
}

#[test]
fn without_a_plan_each_file_is_read_by_its_own_header() {
    let keys = "mapper: mr-groupby map --format csv --key name --agg sum:n
                reducer: mr-groupby reduce --key 1 --agg sum:2
                shuffle: lines";
    let sandbox = Sandbox::with_job(keys, "");
    sandbox.write("in/a.csv", "name,n\nx,1\ny,2\n");
    sandbox.write("in/b.csv", "");
    sandbox.write("in/c.csv", "n,note,name\n10,?,x\n");
    sandbox.prints("tabmill run job.yaml in", "x\t11\ny\t2\n");
}
