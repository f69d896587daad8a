//! What becomes of a run on the cluster when tasks fail, hang or lose their node, or it is stopped.

use std::os::unix::process::ExitStatusExt;

use bstr::ByteSlice;
use predicates::prelude::*;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Sandbox, wait_until};
use crate::{LOCAL_RUNNER, with_site, yarn};

/// It takes two rounds. A task that was counted twice or not at all would fail it.
const STEERED_LOOP: &str = r#"
params: { input: { type: path }, fault: { type: text, default: none } }
jobs:
  halve:
    input: $(previous)
    mapper: sh task.sh $(fault)-$(round) awk -f halve.awk
    combiner: mr-wordcount combine
    reducer: sh task.sh $(fault)-$(round) mr-wordcount reduce
    reducers: 2
    files: [task.sh, halve.awk]
    fail-if:
      $(this.large) != 30000 and $(this.large) != 10000: there are $(this.large) large numbers
    repeat: { from: $(input), until: $(this.large) <= 10000, limit: 2 }
"#;

const HALVE: &str = r#"{ half = int($2 / 2); large += half >= 10000; print $1 "\t" half + (half == 0) }
END { print "reporter:counter:Test,large," large + 0 > "/dev/stderr" }"#;

/// Each fault comes after the task has written all its lines and counters.
const TASK: &str = r#"fault=$1; shift; "$@" || exit
case $fault:$mapreduce_task_attempt_id in
  fail-1:*_0) exit 1 ;;
  straggle-1:*_m_000000_0) sleep 600 ;;
  hold-1:*_r_000000_0) touch /tmp/held; sleep 600 ;;
esac"#;

/// Runs the loop with a fault, after the lines `first`. Returns what the run has said.
fn loop_gives_the_local_rows(first: &str, flags: &str) -> String {
    let sandbox =
        Sandbox::with(&[("job.yaml", STEERED_LOOP), ("halve.awk", HALVE), ("task.sh", TASK)]);
    let rows: String = (0..50_000).map(|number| format!("key{number}\t{number}\n")).collect();
    sandbox.write("in.tsv", rows);
    let wanted = sandbox.stdout("tabmill run job.yaml in.tsv");
    let script = format!("{}{first}\ntabmill run job.yaml in.tsv --engine hadoop {flags}", yarn());
    let ran = sandbox.run(&script).success();
    assert!(ran.get_output().stdout == wanted);
    ran.get_output().stderr.to_str_lossy().into_owned()
}

#[test]
fn every_first_attempt_fails() {
    // Hadoop would otherwise shun a node after three failures.
    let said = loop_gives_the_local_rows(
        "",
        "--fault fail -D mapreduce.job.maxtaskfailures.per.tracker=9",
    );
    assert!(said.contains("_m_000002_0, Status : FAILED"), "{said}");
    assert!(said.contains("_r_000001_0, Status : FAILED"), "{said}");
}

/// The straggler would outlast the test.
#[test]
fn a_speculative_attempt_overtakes_a_straggler() {
    let speculation = "-D mapreduce.map.speculative=true -D mapreduce.reduce.speculative=true";
    loop_gives_the_local_rows("", &format!("--fault straggle {speculation}"));
}

/// The reducer that is held would outlast the test, unless its node dies with all its tasks and the
/// lines of its mappers. The node is then started again.
#[test]
fn a_node_manager_is_killed_in_mid_job() {
    let kill = r#"flock --unlock 9; flock --exclusive 9
        {
          until held=$(ls $CLUSTER/node?/tmp/held 2> /dev/null); do sleep 0.2; done
          node=$(basename ${held%/tmp/held})
          pkill -KILL -f "^java .*-Dnode=$node .*NodeManager$"
          sleep 1
          env -u TMPDIR setsid -f $REPO/tests/hadoop/on-node $node NodeManager &> /dev/null 9>&-
          echo "killed $node" >&2
        } &"#;
    assert!(loop_gives_the_local_rows(kill, "--fault hold").contains("killed node"));
}

#[test]
fn a_failure_shows_the_end_of_the_tasks_stderr() {
    let mapper = "mapper: sh -c 'seq 100 >&2; echo last words >&2; exit 3'";
    let sandbox = Sandbox::with_job(mapper, "a\n");
    let run = "tabmill run job.yaml in.txt --engine hadoop -D mapreduce.map.maxattempts=1 -o out";
    sandbox.fails(&format!("{LOCAL_RUNNER}{run}"), 1, &["job `only`", "last words", "code 3"]);
    let wanted = ["tabmill: last words\n", "stderr:\n    82\n", "all logs: "];
    sandbox.fails(&format!("{}{run}", yarn()), 1, &wanted);
}

#[test]
fn a_bad_row_is_named_in_the_users_own_file() {
    let sandbox = Sandbox::with(&[("in.tsv", &format!("{}oops\n", "1\n".repeat(5000)))]);
    let run = "tabmill groupby in.tsv --agg sum:1 --engine hadoop \
               -D mapreduce.map.maxattempts=2 -D mapreduce.job.maps=1";
    sandbox.fails(&format!("{}{run}", yarn()), 1, &["tabmill: in.tsv, line 5001", "oops"]);
}

#[test]
fn ctrl_c_kills_the_application_and_removes_what_was_staged() {
    let sandbox = Sandbox::with_job("mapper: sleep 601", "a\n");
    let script =
        format!("{}exec tabmill run job.yaml in.txt --engine hadoop --tmp $REMOTE 2> log", yarn());
    let mut run = sandbox.command("bash").args(["-c", &script]).spawn().unwrap();
    let is_task_running = || {
        let found = sandbox.command("pgrep").args(["-f", "^/[^ ]*sleep 601$"]).output().unwrap();
        found.status.success()
    };
    // This waits for the lock, which may be held for longer than `wait_until` waits.
    sandbox.command("bash").args(["-c", &yarn()]).status().unwrap();
    wait_until(is_task_running);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    wait_until(|| !is_task_running());

    let script = format!(
        "{}id=$(grep -om1 'application_.*' log)
        hadoop org.apache.hadoop.yarn.client.cli.ApplicationCLI application -status $id
        hadoop fs -ls $REMOTE /tmp/hadoop-yarn/staging/*/.staging | sed s/job_${{id#*_}}/LEFT/",
        yarn()
    );
    let is_tidy = contains(".tabmill").or(contains("LEFT")).not();
    sandbox.run(&script).success().stdout(contains("State : KILLED").and(is_tidy));
}

#[test]
fn a_tool_that_is_long_silent_does_not_time_out() {
    let run = |command: &str| {
        let sandbox =
            Sandbox::with_job(&format!("mapper: sh -c 'timeout 16 yes | {command}'"), "a\n");
        let flags = "-D mapreduce.task.timeout=8000 -D mapreduce.task.timeout.check-interval-ms=500 \
                     -D mapreduce.map.maxattempts=1";
        sandbox.run(&format!("{}tabmill run job.yaml in.txt --engine hadoop {flags}", yarn()))
    };
    run("mr-distinct map").success().stdout(contains("y"));
    run("uniq").failure().stderr(contains("job `only`"));
}

/// The site sizes the heap for a container with nothing else in it.
#[test]
fn tools_stay_inside_a_container_that_is_checked() {
    let job = "mapper: sh -c 'seq 3000000 | mr-topk map --by 1 -k 9999999; cat > /dev/null; \
                              echo $mapreduce_map_memory_mb $mapreduce_map_java_opts | grep -qx \"1024 .*-Xmx320m\"'
               combiner: mr-topk combine -k 9999999
               reducer: mr-topk reduce -k 2
               shuffle: lines";
    let sandbox = Sandbox::with_job(job, "\n");
    let properties = [("mapreduce.map.memory.mb", "1024"), ("mapred.child.java.opts", "-Xmx820m")];
    let start = with_site(&sandbox, &yarn(), &properties);
    let run = "tabmill run job.yaml in.txt --engine hadoop -D mapreduce.map.maxattempts";
    sandbox.prints(&format!("{start}{run}=1"), "3000000\n2999999\n");

    let greedy = "mapper: python3 -c 'import time; held = b\"x\" * 2**30; time.sleep(60)'";
    Sandbox::with_job(greedy, "\n").fails(&format!("{}{run}=2", yarn()), 1, &["memory limit"]);
}
