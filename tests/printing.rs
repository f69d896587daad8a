//! Rows that tasks write straight to a file on stdout.

use std::fs::File;

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Sandbox, wait_until};
use crate::shapes::table;

const DIRECT: &str =
    "shuffle: lines\nfiles: [map.sh]\nmapper: sh map.sh\nconf: { tabmill.output.direct: true }";

fn with_mapper(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_job(DIRECT, "a\n");
    sandbox.write("map.sh", script);
    sandbox
}

#[test]
fn a_file_gets_what_a_pipe_does() {
    let rows = table((0..30_000).map(|n| [n * n % 1009, n]));
    let long = format!("1\t{}\n", "x".repeat(300_000));
    let sandbox =
        Sandbox::with(&[("in.tsv", &rows), ("small.tsv", &format!("4\ta\n9\tb\n{long}"))]);
    let sides = "--left in.tsv --right small.tsv --on 1 --type left";
    for (call, order) in [
        ("sort in.tsv --by 1:num", "cat"),
        ("sort in.tsv --header", "cat"),
        ("filter in.tsv --where '1 > 5'", "cat"),
        ("filter in.tsv --to csv", "cat"),
        ("distinct in.tsv --key 1", "cat"),
        (&format!("join-replicated {sides}"), "sort"),
        (&format!("join-repartition {sides}"), "sort"),
    ] {
        let run = format!("tabmill run {call} -j 4 --reducers 3 --split-size 40K");
        sandbox.stdout(&format!(
            "({run} && echo end) > file && cmp <({order} file) <(({run}; echo end) | {order})"
        ));
    }
}

#[test]
fn only_the_job_of_the_result_prints() {
    let sandbox = Sandbox::with(&[("in.tsv", "b\na\n")]);
    sandbox
        .write("more.yaml", "extends: sort\njobs:\n  first: { input: $(sort), mapper: sed -n 1p }");
    sandbox.write("other.yaml", "extends: sort\nprint: tac");
    for (call, wanted) in [("more.yaml", "a\n"), ("other.yaml", "b\na\n"), ("sort -o out", "")] {
        sandbox.prints(&format!("tabmill run {call} in.tsv > file && cat file"), wanted);
    }
    sandbox.fails(
        "tabmill run sort in.tsv -D tabmill.output.printed=true -o new > file",
        1,
        &["not for"],
    );
    sandbox.prints("tabmill run sort in.tsv --keep kept > file && cat kept/sort/part-*", "a\nb\n");
}

#[test]
fn a_failure_takes_the_rows_back_and_nothing_else() {
    let sandbox = with_mapper("cat; exit 3");
    let run = "tabmill run job.yaml in.txt";
    sandbox.prints(&format!("({run}; echo after) > file; cat file"), "after\n");
    sandbox.prints(&format!("(echo before; {run}) > file; {run} >> file; cat file"), "before\n");
    sandbox.prints(&format!("{run} > file 2>&1; grep -c 'status 3' file"), "1\n");
}

#[test]
fn what_others_write_meanwhile_is_never_lost() {
    for status in [0, 3] {
        let sandbox = with_mapper(&format!(
            "cat; until test -e $HERE/go; do sleep 0.01; done; echo b; exit {status}"
        ));
        let other = "until test -s file; do sleep 0.01; done; echo other; touch go";
        sandbox.prints(
            &format!("(tabmill run job.yaml in.txt & {other}; wait; echo end) > file; cat file"),
            "a\nother\nb\nend\n",
        );
    }
}

#[test]
fn a_second_attempt_prints_no_row_twice() {
    let sandbox = with_mapper("cat; case $mapreduce_task_attempt_id in *_0) exit 3; esac");
    sandbox.prints(
        "tabmill run job.yaml in.txt -D mapreduce.map.maxattempts=2 > file; cat file",
        "a\n",
    );
}

#[test]
fn a_signal_takes_the_rows_back() {
    for signal in [Signal::TERM, Signal::KILL] {
        let sandbox = with_mapper("cat; sleep 600");
        let mut command = sandbox.command("tabmill");
        command
            .args(["run", "job.yaml", "in.txt"])
            .stdout(File::create(sandbox.path("file")).unwrap());
        let mut run = command.spawn().unwrap();
        wait_until(|| sandbox.read("file") == "a\n");
        kill_process(Pid::from_child(&run), signal).unwrap();
        run.wait().unwrap();
        wait_until(|| sandbox.read("file").is_empty());
    }
}
