//! Tests on Apache Hadoop's released jars. `make test-hadoop` starts the cluster that they need.

#[path = "../shim/calls.rs"]
mod calls;
mod compression;
#[path = "../conformance/mod.rs"]
mod conformance;
mod engine;
mod random;
#[allow(dead_code)]
#[path = "../sandbox.rs"]
mod sandbox;
mod saved;
mod shim;
mod table;

use sandbox::Sandbox;

/// The start of a script that uses Hadoop's local runner, on this machine's files.
const LOCAL_RUNNER: &str = r#"set -e; PATH=$HADOOP_HOME/bin:$PATH
export HADOOP_OPTS="-Djava.io.tmpdir=$HERE/.."
HADOOP_JARS=${HADOOP_HOME:?run this with make test-hadoop}/share/hadoop/tools/lib
STREAMING_JAR=$(ls "$HADOOP_JARS"/hadoop-streaming-*)
"#;

/// The start of a script that uses HDFS and YARN. `$REMOTE` is a folder of its own there.
fn yarn() -> String {
    format!(
        "{LOCAL_RUNNER}export HADOOP_CONF_DIR=$CLUSTER_CONF_DIR
        REMOTE=hdfs:///test/$(echo $HERE | tr -d ./)\n"
    )
}

/// Holds `books`, with a subfolder, a compressed file and awkward names.
fn with_books() -> Sandbox {
    let sandbox = Sandbox::new();
    let separators = [" ", " é\r\n", "\t", "\n"];
    let text = |seed: usize| -> String {
        let word = |n: usize| format!("w{}{}", (n * n + seed) % 211, separators[n % 4]);
        (0..3000).map(word).collect()
    };
    sandbox.write("books/a b,c.txt", text(1));
    sandbox.write("books/more/磨坊:1.txt", format!("\u{feff}{}", text(2)));
    sandbox.write("books/z", text(3));
    sandbox.stdout("gzip books/z");
    sandbox
}

/// This takes minutes, so it runs on request: `make test-hadoop TESTS=--ignored`.
#[test]
#[ignore = "checks the recordings rather than Tabmill"]
fn the_release_gives_the_recorded_results() {
    let script = format!("{LOCAL_RUNNER}exec hadoop jar $STREAMING_JAR \"$@\"");
    conformance::check_all(&["env", "LC_ALL=C.UTF-8", "sh", "-c", &script, "sh"]);
}
