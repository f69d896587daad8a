//! Streaming jobs under the shim: their paths, their tasks and their log.

use bstr::ByteSlice;
use regex::Regex;

use super::{fails, prints, shimmed};
use crate::sandbox::Sandbox;

const JOB: &str = "hadoop jar /opt/absent/hadoop-streaming-2.7.3.jar";

fn with_input() -> Sandbox {
    Sandbox::with(&[("hdfs/in/a.txt", "b\na\n")])
}

/// The lines of a log, with a mark in place of each time and of the job's number.
fn masked(log: &str) -> Vec<String> {
    let time = Regex::new(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} ").unwrap();
    let number = Regex::new(r"_\d{13}_").unwrap();
    log.lines().map(|line| number.replace(&time.replace(line, "TIME "), "_N_").into()).collect()
}

#[test]
fn hadoops_recorded_jobs_give_the_same_results() {
    // The case's folder becomes the home folder, where the job's relative paths then lead.
    let script = r#"top=${PWD%/work}; mkdir $top/user; mv $top/work $top/user/ann
        ln -s user/ann $top/work; USER=ann exec tabmill shim --root $top -- mapred streaming "$@""#;
    crate::conformance::check_all(&["sh", "-c", script, "sh"]);
}

#[test]
fn the_log_has_hadoops_form_even_on_a_terminal() {
    let sandbox = with_input();
    sandbox.write("map.sh", "#!/bin/sh\ncat; echo reporter:counter:Mine,seen,2 >&2");
    let script = format!(
        "python3 $REPO/tests/on_terminal.py 80 \
         sh -c '{JOB} -files map.sh -input /in -output out -mapper map.sh 2>&1'"
    );
    let log = sandbox.stdout(&shimmed(&sandbox, &script)).to_string();
    let (counters, records): (Vec<_>, Vec<_>) =
        masked(&log).into_iter().partition(|line| line.starts_with(char::is_whitespace));
    let wanted = [
        "TIME INFO mapreduce.Job: Running job: job_N_0001",
        "TIME INFO mapreduce.Job:  map 0% reduce 0%",
        "TIME INFO mapreduce.Job:  map 100% reduce 0%",
        "TIME INFO mapreduce.Job:  map 100% reduce 100%",
        "TIME INFO mapreduce.Job: Job job_N_0001 completed successfully",
        "TIME INFO mapreduce.Job: Counters: 10",
        "TIME INFO streaming.StreamJob: Output directory: out",
    ];
    // A slow machine reports its progress in between too.
    let is_partial = |line: &String| Regex::new(r" [1-9]\d?%").unwrap().is_match(line);
    assert_eq!(Vec::from_iter(records.into_iter().filter(|line| !is_partial(line))), wanted);
    for counter in ["seen=2", "Reduce input groups=2"] {
        assert!(counters.iter().any(|line| line.trim() == counter), "{log}");
    }
    assert_eq!(sandbox.read("hdfs/user/ann/out/part-00000"), "a\t\nb\t\n");
}

#[test]
fn a_failure_is_logged_under_its_attempt_and_leaves_no_output() {
    let sandbox = with_input();
    let script = format!("{JOB} -input /in -output /out -mapper \"sh -c 'echo oops >&2; exit 3'\"");
    let log = masked(&fails(&sandbox, &script, 1, &["oops", "exit status 3"]));
    let attempt = "TIME INFO mapreduce.Job: Task Id : attempt_N_0001_m_000000_0, Status : FAILED";
    assert!(log.iter().any(|line| line == attempt), "{log:?}");
    assert_eq!(log.last().unwrap(), "Streaming Command Failed!");
    assert_eq!(sandbox.names("hdfs"), ["in"]);
}

#[test]
fn a_job_that_cannot_start_has_hadoops_status() {
    let sandbox = with_input();
    for (flags, status, words) in [
        ("-input /in -output /in", 5, "Output directory hdfs://localhost:9000/in already exists"),
        ("-input none -output /out", 5, "does not exist: hdfs://localhost:9000/user/ann/none"),
        ("-input '/in/z*' -output /out", 5, "matches 0 files"),
        ("-input /in -output /out -cacheFile /none#x", 2, "File does not exist: /none"),
        ("-files hdfs:///none -input /in -output /out", 1, "hdfs:///none"),
        ("-input /in -output /../out", 1, "above the root"),
        ("-input s3a://bucket/in -output /out", 1, "s3a"),
        ("-input /in -output /out -inputformat com.example.Mine", 1, "com.example.Mine"),
    ] {
        fails(&sandbox, &format!("{JOB} {flags} -mapper cat"), status, &[words]);
        assert_eq!(sandbox.names("hdfs"), ["in"]);
    }
}

#[test]
fn a_plain_path_is_local_in_files_and_in_hdfs_in_cache_file() {
    let sandbox = with_input();
    sandbox.write("side", "local\n");
    sandbox.write("hdfs/user/ann/side", "in hdfs\n");
    sandbox.stdout("tar -C hdfs/user/ann -czf hdfs/side.tgz side");
    for (generic, options, file, wanted) in [
        ("-files side#s", "", "s", "local"),
        ("", "-file side", "side", "local"),
        ("-files file://$PWD/side#s", "", "s", "local"),
        ("-files hdfs://host:8020/user/ann/side#s", "", "s", "in hdfs"),
        ("", "-cacheFile side#s", "s", "in hdfs"),
        ("-D mapred.cache.files=side#s", "", "s", "in hdfs"),
        ("-archives hdfs:///side.tgz#a", "", "a/side", "in hdfs"),
        ("", "-cacheArchive /side.tgz#a", "a/side", "in hdfs"),
    ] {
        let script = format!(
            "{JOB} {generic} -input /in -output /out -mapper 'cat {file}' {options} &&
             hadoop fs -cat '/out/p*' && rm -r hdfs/out"
        );
        prints(&sandbox, &script, &format!("{wanted}\t\n"));
    }
}

#[test]
fn a_task_is_told_hdfs_names_and_may_put_files_in_the_output() {
    let sandbox = with_input();
    let mapper = r#"#!/bin/sh -e
        echo $mapreduce_map_input_file $fs_defaultFS
        echo $mapreduce_input_fileinputformat_inputdir $mapreduce_job_user_name
        hadoop fs -get $mapreduce_map_input_file copy
        hadoop fs -put copy $mapreduce_output_fileoutputformat_outputdir
        hadoop fs -put copy $mapreduce_task_output_dir/side"#;
    sandbox.write("map.sh", mapper);
    let script = format!(
        "set -e; {JOB} -fs hdfs://name:8020 -files map.sh -input /in -output /new/out -mapper map.sh
         hadoop fs -ls -C /new/out; hadoop fs -cat /new/out/part-00000"
    );
    let names = "/new/out/_SUCCESS\n/new/out/copy\n/new/out/part-00000\n/new/out/side\n";
    let told = "hdfs://name:8020/in ann\t\nhdfs://name:8020/in/a.txt hdfs://name:8020\t\n";
    prints(&sandbox, &script, &format!("{names}{told}"));
}

#[test]
fn with_the_local_file_system_a_plain_path_is_a_real_one() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let script = format!("{JOB} -fs local -jt local -input in -output out -mapper cat; cat out/p*");
    prints(&sandbox, &script, "a\t\n");
}

#[test]
fn a_check_fails_a_job_that_depends_on_its_splits() {
    let lines: String = (0..100).map(|number| format!("{number}\n")).collect();
    let sandbox = Sandbox::with(&[("hdfs/in", &lines)]);
    let checked = |mapper: &str| {
        format!(
            "tabmill shim --check -- {JOB} -input /in -output /{mapper} -mapper {mapper} -reducer cat"
        )
    };
    let output = sandbox.run(&checked("cat")).success().stdout("").get_output().clone();
    assert!(output.stderr.contains_str("the answer of 100 rows is the same"));
    sandbox.fails(&checked("wc"), 1, &["the answer changes", "may differ on a cluster"]);
    assert_eq!(sandbox.names("hdfs/wc"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn a_check_leaves_what_the_real_run_has_put() {
    let sandbox = Sandbox::new();
    let reducer = "#!/bin/sh -e
        tee rows; hadoop fs -put rows /once; hadoop fs -put -f - /model < rows
        hadoop fs -cp /model file://$PWD/copy; [ -s copy ]
        rows=$PWD/rows; cd $HERE; hadoop fs -put -f $rows /model";
    sandbox.write("reduce.sh", reducer);
    let script = format!(
        "mkdir hdfs; seq -f %01000g 2000 > hdfs/in; tabmill shim --check -- {JOB} -files reduce.sh \
         -input /in -output /out -mapper cat -reducer reduce.sh -numReduceTasks 1 && wc -l < hdfs/model"
    );
    sandbox.prints(&script, "2000\n");
}

#[test]
fn a_pipeline_runs_on_the_shim_as_on_a_cluster() {
    let sandbox = Sandbox::with(&[("notes/a.txt", "b a b\n")]);
    let script = "tabmill run wordcount notes --engine hadoop
        tabmill explain wordcount notes --as hadoop | sh";
    prints(&sandbox, script, &"a\t1\nb\t2\n".repeat(2));
}
