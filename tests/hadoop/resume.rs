//! `--resume` on Hadoop runs only the jobs that are missing or have changed.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, WITHOUT_YARN, yarn};

/// The second job fails until the file `gate` says otherwise.
const PIPELINE: &str = r#"
params: { input: { type: path } }
jobs:
  copy:
    input: $(input)
    mapper: sh -c 'cat; echo reporter:counter:Test,tasks,1 >&2' $(input.names)
    shuffle: lines
  gated:
    input: $(copy)
    mapper: sh -c 'cat; echo $0; grep -q open gate' $(copy.tasks)
    files: gate
    shuffle: lines
    conf: { mapreduce.map.maxattempts: 1 }
"#;

/// The shorter file is first, where Hadoop would put it last.
const WANTED: &str = "a\n2\nbb\n2\n";

/// A run with `--resume` keeps files in the temporary folder, which the sandbox must not see.
const OWN_TMPDIR: &str = "mkdir -p kept; export TMPDIR=$HERE/kept\n";

fn with_shut_gate() -> Sandbox {
    Sandbox::with(&[("job.yaml", PIPELINE), ("in/1", "a\n"), ("in/2", "bb\n"), ("gate", "shut")])
}

/// Runs a script that succeeds with these rows, and says whether it has kept the first job.
fn keeps_copy(sandbox: &Sandbox, script: &str, wanted: &str) -> bool {
    let ran = sandbox.run(script).success().stdout(wanted.to_owned());
    ran.get_output().stderr.contains_str("[copy] kept from an earlier run")
}

#[test]
fn a_finished_job_is_kept_on_the_cluster() {
    let sandbox = with_shut_gate();
    let run = format!(
        "{}{OWN_TMPDIR}tabmill run job.yaml in --engine hadoop --tmp $REMOTE --resume",
        yarn()
    );
    sandbox.fails(&run, 1, &["job `gated`"]);
    sandbox.write("gate", "open");
    assert!(keeps_copy(&sandbox, &format!("{run}; hadoop fs -ls $REMOTE; ls kept"), WANTED));
}

#[test]
fn a_finished_job_is_kept_under_the_local_runner() {
    let sandbox = with_shut_gate();
    let run = format!("{LOCAL_RUNNER}{OWN_TMPDIR}tabmill run job.yaml in --engine hadoop --resume");
    sandbox.fails(&run, 1, &["job `gated`"]);
    sandbox.write("gate", "open");
    assert!(keeps_copy(&sandbox, &run, WANTED));
}

#[test]
fn an_input_on_hdfs_that_has_changed_is_read_again() {
    let sandbox = with_shut_gate();
    let start = format!("{}{OWN_TMPDIR}", yarn());
    let upload = "hadoop fs -mkdir -p $REMOTE; hadoop fs -put -f in $REMOTE";
    let run = format!(
        "tabmill run job.yaml $REMOTE/in --engine hadoop {WITHOUT_YARN} --resume -o $REMOTE/out"
    );
    sandbox.fails(&format!("{start}{upload}; {run}"), 1, &["job `gated`"]);
    sandbox.write("in/1", "c\n");
    sandbox.write("gate", "open");
    let print = "hadoop fs -cat $REMOTE/out/part-* | sort; hadoop fs -ls -C $REMOTE | wc -l";
    assert!(!keeps_copy(&sandbox, &format!("{start}{upload}; {run}; {print}"), "2\n2\nbb\nc\n2\n"));
}

#[test]
fn a_loop_goes_on_and_what_is_kept_can_be_removed() {
    let yaml = r#"
params: { input: { type: path }, rounds: { type: int } }
jobs:
  double:
    input: $(previous)
    mapper: awk '{ print 2 * $1 }'
    shuffle: lines
    repeat: { from: $(input), until: $(round) = 3, limit: $(rounds) }
"#;
    let sandbox = Sandbox::with(&[("job.yaml", yaml), ("in", "1\n")]);
    let start = format!("{}{OWN_TMPDIR}", yarn());
    let run = format!(
        "{start}tabmill run job.yaml in --engine hadoop {WITHOUT_YARN} --tmp $REMOTE --resume"
    );
    sandbox.fails(&format!("{run} --rounds 2"), 1, &["limit of 2 rounds"]);
    let ran = sandbox.run(&format!("{run} --rounds 3 --until double")).success().stdout("8\n");
    assert!(ran.get_output().stderr.contains_str("round 2 is kept from an earlier run"));

    let count = "hadoop fs -ls -C $REMOTE | wc -l";
    let remove = "HADOOP_CONF_DIR= tabmill resumes --remove | cut -f 3";
    sandbox.prints(&format!("{start}{count}; {remove}; {count}"), "1\nremoved\n0\n");
}
