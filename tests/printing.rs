//! Rows that tasks print themselves: in their final format, or straight to a file on stdout.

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

/// Fields that some format must quote or escape, in rows that are written in several ways.
const AWKWARD_CSV: &str = "n,\"a,b\",c\r\n1,plain,é\r\n2,\"needless\",\"x,y\"\r\n3,\"say \"\"hi\"\"\",5\" disk\r\n\
    4,\"two\nlines\",\"a\rb\"\r\n5,tab\t,back\\slash\r\n\" \",\"\",\r\n6, \"padded\" ,\u{1}\r\n7,short\r\n";

#[test]
fn tasks_print_what_the_print_command_would() {
    let sandbox = Sandbox::with(&[
        ("in.csv", AWKWARD_CSV),
        ("semicolons.csv", "n;a\n1;x,y\n2;z\n"),
        ("in.tsv", "n\ta\n1\tx,\"y\"\n2\tback\\t\n"),
        ("in.jsonl", "{\"n\":1,\"a\":\"x\\ty\"}\n{\"n\":2}\n"),
    ]);
    for call in [
        "filter in.csv",
        "filter in.csv in.csv --where 'n = 9'",
        "filter in.csv --select n",
        "filter semicolons.csv",
        "filter in.tsv --header",
        "filter in.tsv --escape backslash",
        "filter in.jsonl --select a,n",
        "sort in.csv --reducers 9",
        "sort in.csv --where 'n = 9'",
        "topk in.csv --by n",
        "frequent in.csv --key n",
        "median in.tsv --by n",
        "join-replicated --left in.csv --right semicolons.csv --on n --left-where 'n < 3'",
    ] {
        for format in ["tsv", "csv", "jsonl"] {
            let run = format!("tabmill run {call} --to {format} -j 3");
            let wanted = sandbox.stdout(&format!("{run} -D tabmill.output.printing=false"));
            sandbox.prints(&run, &wanted);
            sandbox.prints(&format!("{run} > file && cat file"), &wanted);
        }
    }
}

#[test]
fn no_later_pass_converts_rows_that_need_no_merge() {
    let sandbox = Sandbox::with(&[("in.csv", "n,a\n2,\"x\"\n1,\"y,z\"\n")]);
    sandbox.stdout("mkdir bin; cp $(command -v tabmill mr-filter mr-sort mr-partition) bin");
    let run = |call: &str| format!("PATH=$HERE/bin:/usr/bin:/bin tabmill run {call}");
    sandbox.write_script("bin/mr-table", "#!/bin/sh\nexit 9\n");
    sandbox.prints(&run("filter in.csv --to csv"), "n,a\n2,x\n1,\"y,z\"\n");
    sandbox.prints(
        &run("sort in.csv --to jsonl"),
        "{\"n\":\"1\",\"a\":\"y,z\"}\n{\"n\":\"2\",\"a\":\"x\"}\n",
    );
}

#[test]
fn a_replaced_command_or_description_is_still_printed_right() {
    let sandbox = Sandbox::with(&[("in.csv", "n,a\n1,x\n")]);
    let mapper = "mapper: sed -e 1d -e 's/,/\\t/'";
    sandbox.write(
        "script.yaml",
        format!("extends: filter\njobs:\n  filter:\n    input: $(input)\n    {mapper}\n"),
    );
    sandbox.write("bare.yaml", "extends: filter\nbeside: { _columns: tabmill-columns=1 }");
    sandbox.prints(
        "tabmill run script.yaml in.csv --to csv -D tabmill.output.printing=true",
        "n,a\n1,x\n",
    );
    sandbox.prints("tabmill run bare.yaml in.csv --to csv", "1,x\n");
    sandbox.prints("tabmill run filter in.csv --to csv -o out && cat out/part-*", "n,a\n1,x\n");
}

#[test]
fn rows_that_json_cannot_hold_leave_stdout_empty() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", [b"n,a\n", &b"1,x\n".repeat(100_000)[..], b"2,caf\xe9\n"].concat());
    for call in ["filter", "sort"] {
        let run = format!("tabmill run {call} in.csv --to jsonl > file");
        sandbox.fails(&run, 1, &["JSON must be UTF-8, but `caf", "--encoding"]);
        assert_eq!(sandbox.read("file"), "");
    }
}
