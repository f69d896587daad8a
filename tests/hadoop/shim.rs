//! The shim beside a real HDFS, and a job that was explained as a pipeline.

use crate::calls::{Answer, Calls, STDIN, USER};
use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, yarn};

#[test]
fn hdfs_and_the_shim_give_the_same_answers_to_the_list_of_calls() {
    let calls = Calls::new();
    let lines: String = calls.words.iter().map(|words| words.join("\t") + "\n").collect();
    calls.sandbox.write("../calls", lines);
    let output = calls.sandbox.stdout(&format!(
        "{LOCAL_RUNNER}HADOOP_USER_NAME={USER} java -cp \"$CLUSTER_CONF_DIR:$HADOOP_JARS/*\" \
         $REPO/tests/hadoop/FsCalls.java '{STDIN}' < ../calls"
    ));
    let output = output.to_string();
    let pieces: Vec<_> = output.split_terminator('\0').collect();
    let answer =
        |pair: &[&str]| Answer { stdout: pair[0].into(), status: pair[1].parse().unwrap() };
    calls.assert_answers(pieces.chunks(2).map(answer).collect());

    let calls = Calls::new();
    calls.assert_answers(calls.answers_of_shim());
}

#[test]
fn a_whole_script_prints_the_same_on_yarn_and_under_the_shim() {
    let script = r#"job() {
          hadoop jar $HADOOP_HOME/share/hadoop/tools/lib/hadoop-streaming-*.jar "$@" > /dev/null
          echo status $?
        }
        hadoop fs -mkdir -p /script/in
        hadoop fs -put pages.xml /script/in
        hadoop fs -put map.sh /script
        job -input /script/in -output /script/out -cacheFile /script/map.sh#map -mapper 'sh map' \
          -inputreader 'StreamXmlRecordReader,begin=<p>,end=</p>' -reducer uniq
        job -input /script/in -output /script/out -mapper cat
        job -input /script/none -output /script/other -mapper cat
        job -input /script/in -output /script/other -mapper cat -cacheFile /script/none#x
        hadoop fs -ls -C /script/out
        hadoop fs -cat '/script/out/part-*'"#;
    let sandbox = Sandbox::with(&[
        ("pages.xml", "<all><p>b\nc</p> <p>a</p></all>"),
        ("map.sh", "cat; echo /${mapreduce_map_input_file#hdfs://*/}"),
        ("run.sh", script),
    ]);
    let on_yarn = sandbox.stdout(&format!("{}bash run.sh", yarn()));
    assert!(on_yarn.starts_with(b"status 0\nstatus 5\nstatus 5\nstatus 2\n"), "{on_yarn}");
    sandbox.prints("tabmill shim -- bash run.sh", on_yarn);
}

#[test]
fn an_explained_job_with_xml_and_an_archive_runs_on_hadoop() {
    let sandbox = Sandbox::with(&[("in.xml", "<all><p>b</p><p>a</p></all>"), ("side", "beside\n")]);
    let script = "tar -czf 'a side.tgz' side
        tabmill explain streaming -archives 'a%20side.tgz#lib' -input in.xml -mapper 'cat - lib/side' \
          -inputreader 'StreamXmlRecordReader,begin=<p>,end=</p>' > job.yaml
        tabmill run job.yaml --engine hadoop";
    sandbox.prints(&format!("{LOCAL_RUNNER}{script}"), "<p>a</p>\t\n<p>b</p>\t\nbeside\t\n");
}
