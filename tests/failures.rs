//! A run that goes wrong says why, and leaves things as they were.

use std::os::unix::process::ExitStatusExt;

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Sandbox, wait_until};

/// Starts a grandchild that leaves the task's process group, and notes its number.
const SLEEP: &str =
    "timeout 600 sleep 600 & echo $! > $HERE/note; mv $HERE/note $HERE/sleeper; wait";

fn with_mapper(script: &str, input: &str) -> Sandbox {
    let sandbox = Sandbox::with_job("mapper: sh map.sh\nfiles: [map.sh]\nreducer: cat", input);
    sandbox.write("map.sh", script);
    sandbox
}

fn wait_until_sleeper_is_gone(sandbox: &Sandbox) {
    // A killed process that nothing has reaped yet has no command line either.
    let command_line = format!("/proc/{}/cmdline", sandbox.read("sleeper").trim_ascii().as_bstr());
    wait_until(|| std::fs::read(&command_line).unwrap_or_default().is_empty());
}

#[test]
fn a_failing_task_is_explained_once() {
    let sandbox = with_mapper("cat; seq 100 >&2; printf 'last \\033words' >&2; exit 37", "a\n");
    let words = [
        "job `only`",
        "mapper",
        "sh map.sh",
        "status 37",
        "in.txt, bytes 0-2",
        r"last \u{1b}words",
    ];
    let message = sandbox.fails("tabmill run job.yaml in.txt -o out", 1, &words);
    assert_eq!(message.matches("words").count(), 1);
    assert_eq!(sandbox.names(""), ["in.txt", "job.yaml", "map.sh"]);
}

#[test]
fn each_role_is_named_when_it_fails() {
    let sandbox = Sandbox::with_job("mapper: cat\ncombiner: 'false'\nreducer: cat", "a\n");
    sandbox.fails("tabmill run job.yaml in.txt -o out", 1, &["the combiner failed"]);
    let sandbox = Sandbox::with_job("mapper: cat\nreducer: sh -c 'kill -9 $$$$'", "a\n");
    sandbox.fails(
        "tabmill run job.yaml in.txt -o out",
        1,
        &["the reducer was killed", "SIGKILL", "reduce 0"],
    );
}

#[test]
fn a_mapper_that_drops_much_of_its_input_fails() {
    let sandbox = with_mapper("head -n 1", &"a\t1\n".repeat(1000));
    sandbox.prints("tabmill run job.yaml in.txt", "a\t1\n");
    sandbox.write("in.txt", "a\t1\n".repeat(200_000));
    sandbox.fails("tabmill run job.yaml in.txt -o out", 1, &["before the end of its input"]);
}

#[test]
fn the_first_failure_stops_the_other_tasks() {
    let fail = "until test -e $HERE/sleeper; do sleep 0.01; done; exit 3";
    let sandbox = with_mapper(
        &format!("if test $mapreduce_task_partition = 0; then {SLEEP}; else {fail}; fi"),
        "a\nb\n",
    );
    sandbox.fails("tabmill run job.yaml in.txt --split-size 2 -j 2 -o out", 1, &["status 3"]);
    wait_until_sleeper_is_gone(&sandbox);
}

fn interrupt(signal: Signal) -> Sandbox {
    let sandbox = with_mapper(SLEEP, "a\n");
    let mut command = sandbox.command("env");
    // A test in the background may have inherited an order to ignore some.
    command.args(["--default-signal", "tabmill", "run", "job.yaml", "in.txt", "-o", "out"]);
    let mut run = command.spawn().unwrap();
    wait_until(|| sandbox.path("sleeper").exists());
    kill_process(Pid::from_child(&run), signal).unwrap();
    assert_eq!(run.wait().unwrap().signal(), Some(signal.as_raw()));
    assert!(!sandbox.path("out").exists());
    wait_until_sleeper_is_gone(&sandbox);
    sandbox
}

#[test]
fn a_signal_ends_every_task_and_leaves_nothing() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        interrupt(signal).assert_tidy();
    }
}

#[test]
fn no_task_outlives_a_kill_and_the_next_run_clears_up() {
    let sandbox = interrupt(Signal::KILL);
    assert_eq!(sandbox.names("../tmp").len(), 1);
    sandbox.prints("tabmill run wordcount in.txt -o out && cat out/*", "a\t1\n");
}

#[test]
fn nothing_of_a_failed_attempt_counts() {
    let spoil = "seq 99999; touch $mapreduce_task_output_dir/stale; printf hal";
    let script = format!(
        "echo reporter:counter:Test,$0,1 >&2; case $mapreduce_task_attempt_id in \
         *_0) {spoil}; exit 3;; *_1) {spoil}; kill -9 $$;; esac; cat"
    );
    let sandbox = Sandbox::with(&[("map.sh", &script), ("reduce.sh", &script), ("in", "a\t1\n")]);
    let run = |attempts| {
        let limits = ["map", "reduce"]
            .map(|kind| format!("-D mapreduce.{kind}.maxattempts={attempts}"))
            .join(" ");
        format!(
            "tabmill streaming --memory 1M {limits} -files map.sh,reduce.sh -input in -output out \
             -mapper 'sh map.sh' -reducer 'sh reduce.sh'"
        )
    };
    sandbox.fails(&run(2), 1, &["last of 2 attempts", "SIGKILL"]);
    sandbox.prints(
        &format!("{} 2>&1 | grep 'sh=' && cat out/*", run(3)),
        "\t\tmap.sh=1\n\t\treduce.sh=1\na\t1\n",
    );
    assert_eq!(sandbox.names("out"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn only_a_silent_task_times_out() {
    let run = "tabmill run job.yaml in.txt -D mapreduce.task.timeout=1500";
    let sandbox = with_mapper(
        "for n in $(seq 25); do echo reporter:status:$n >&2; sleep 0.1; done; cat",
        "a\t1\n",
    );
    sandbox.prints(run, "a\t1\n");
    sandbox.write("map.sh", SLEEP);
    sandbox.fails(&format!("{run} -o out"), 1, &["mapreduce.task.timeout", "reporter:status"]);
    wait_until_sleeper_is_gone(&sandbox);
}

#[test]
fn an_unruly_task_causes_no_deadlock() {
    let sandbox = with_mapper("yes noise | head -n 200000 >&2; cat", "a\t1\n");
    let run = "tabmill run job.yaml in.txt -q";
    sandbox.prints(run, "a\t1\n");
    sandbox.write("map.sh", "head -c 20000000 /dev/zero | tee /dev/stderr");
    sandbox.prints(&format!("{run} | wc -c"), "20000002\n");
    // Neither its group nor its environment gives this one away.
    let stray = "setsid env -i tail --pid $PPID -f /dev/null";
    sandbox.write("map.sh", format!("{stray} > /dev/null & sleep 0.2; cat"));
    sandbox.prints(run, "a\t1\n");
    sandbox.write("map.sh", format!("{stray} & cat"));
    sandbox.fails(&format!("{run} -D mapreduce.task.timeout=1500"), 1, &["keeps its output open"]);
    sandbox.write("map.sh", "cat; while sleep 0.1; do echo tick >&2; done &");
    sandbox.fails(&format!("{run} -D mapreduce.task.timeout=1000"), 1, &["keeps its output open"]);
    sandbox.write("in.txt", "a\t1\n".repeat(500_000));
    sandbox.write("map.sh", format!("exec 3<&0; {stray} <&3 > /dev/null & sleep 0.2"));
    sandbox.fails(run, 1, &["before the end of its input"]);
}

#[test]
fn an_output_is_replaced_only_on_request_and_only_by_a_whole_one() {
    let sandbox = with_mapper("exit 1", "new\n");
    sandbox.stdout("echo old | tabmill run wordcount - -o out --reducers 2");
    sandbox.fails("tabmill run wordcount in.txt -o out", 2, &["out already exists", "--overwrite"]);
    sandbox.fails("tabmill run job.yaml in.txt -o out --overwrite", 1, &[]);
    sandbox.fails("tabmill run wordcount out -o out --overwrite", 2, &["holds the input"]);
    sandbox.fails("tabmill run wordcount in.txt -o . --overwrite", 2, &["does not look like"]);
    sandbox.write("map.sh", "cat; touch $HERE/out/.mine");
    sandbox.fails("tabmill run job.yaml in.txt -o out --overwrite", 1, &["holds .mine"]);
    sandbox.stdout("rm out/.mine");
    assert!(sandbox.stdout("mr-table print out").contains_str("old"));
    sandbox.prints("tabmill run wordcount in.txt -o out/ --overwrite && cat out/*", "new\t1\n");
}
