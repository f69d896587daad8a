//! Jobs that need nothing of each other. Their mappers wait for files, so no test depends on speed.

use super::stats_of;
use crate::sandbox::Sandbox;

/// A pipeline whose jobs `first` and `second` run these scripts, and whose last job reads both.
fn with_scripts(first: &str, second: &str) -> Sandbox {
    let pipeline = "\
params:
  input: { type: path }
jobs:
  first: { input: $(input), mapper: first.sh, files: [first.sh], reducers: 0 }
  second: { input: $(input), mapper: second.sh, files: [second.sh], reducers: 0 }
  both: { input: [$(first), $(second)], mapper: cat, reducer: cat, shuffle: lines }
";
    let sandbox = Sandbox::with(&[("job.yaml", pipeline), ("in", "row\n")]);
    for (name, script) in [("first", first), ("second", second)] {
        let start = format!("#!/bin/sh\ncd $HERE; cat > /dev/null; echo >> {name}-runs");
        sandbox.write_script(&format!("{name}.sh"), &format!("{start}\n{script}\necho {name}\n"));
    }
    sandbox
}

fn wait_for(file: &str) -> String {
    format!("timeout 60 sh -c 'until test -e {file}; do sleep 0.02; done' || exit 9")
}

#[test]
fn independent_jobs_overlap() {
    let sandbox = with_scripts(&wait_for("second-runs"), &wait_for("first-runs"));
    sandbox.prints("tabmill run job.yaml in -j 2 --stats stats | cut -f 1", "first\nsecond\n");
    for job in ["first", "second"] {
        assert_eq!(stats_of(&sandbox, job)["records_out"], 1);
    }
    assert_eq!(stats_of(&sandbox, "both")["after"], serde_json::json!([0, 1]));
}

#[test]
fn with_one_task_at_a_time_jobs_keep_their_order() {
    let sandbox = with_scripts("sleep 0.2; test -e second-runs && exit 1", "");
    sandbox.prints("tabmill run job.yaml in -j 1 | cut -f 1", "first\nsecond\n");
}

#[test]
fn a_failure_cancels_the_later_job() {
    let first = format!("{}; echo broken >&2; exit 3", wait_for("second-runs"));
    let sandbox = with_scripts(&first, "sleep 100; touch finished");
    let message = sandbox.fails("tabmill run job.yaml in -j 2", 1, &["first", "broken"]);
    assert!(!message.contains("second.sh"), "{message}");
    assert!(!sandbox.path("finished").exists());
}

#[test]
fn a_failure_lets_the_earlier_job_finish_for_resume() {
    let first = format!("{}; sleep 0.3", wait_for("second-runs"));
    let sandbox = with_scripts(&first, "test -e mended || exit 3");
    let run = "tabmill run job.yaml in -j 2 --resume";
    let script = format!("{run} && exit; touch mended; {run} | cut -f 1");
    sandbox.prints(&script, "first\nsecond\n");
    assert_eq!(sandbox.read("second-runs"), "\n\n");
    assert_eq!(sandbox.read("first-runs"), "\n");
}

#[test]
fn a_task_is_allowed_as_much_memory_as_it_would_be_alone() {
    let sandbox = with_scripts("echo $TABMILL_TASK_MEMORY > memory", "");
    let run = "tabmill run job.yaml in -j 8 --memory 1G";
    let alone = sandbox.stdout(&format!("{run} --until first > out; cat memory"));
    sandbox.prints(&format!("{run} > out; cat memory"), alone);
}
