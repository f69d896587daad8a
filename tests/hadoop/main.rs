//! Tests on Apache Hadoop's released jars. `make test-hadoop` starts the cluster that they need.

#[path = "../shim/calls.rs"]
mod calls;
mod compression;
#[path = "../conformance/mod.rs"]
mod conformance;
mod engine;
mod faults;
mod random;
mod resume;
#[allow(dead_code)]
#[path = "../sandbox.rs"]
mod sandbox;
mod saved;
mod shim;
mod site;
mod table;

use sandbox::Sandbox;

/// The start of a script that uses Hadoop's local runner, on this machine's files.
const LOCAL_RUNNER: &str = r#"set -e; PATH=$HADOOP_HOME/bin:$PATH
export HADOOP_OPTS="-Djava.io.tmpdir=$HERE/.."
HADOOP_JARS=${HADOOP_HOME:?run this with make test-hadoop}/share/hadoop/tools/lib
STREAMING_JAR=$(ls "$HADOOP_JARS"/hadoop-streaming-*)
"#;

/// The start of a script that uses HDFS and YARN. `$REMOTE` is a folder of its own there.
///
/// It shares a lock, which the test that kills a node takes for itself.
fn yarn() -> String {
    format!(
        "{LOCAL_RUNNER}export HADOOP_CONF_DIR=$CLUSTER_CONF_DIR
        exec 9> $CLUSTER/lock; flock --shared 9
        REMOTE=hdfs:///test/$(echo $HERE | tr -d ./)\n"
    )
}

/// The flag for Hadoop's local runner, in a script that uses HDFS. It is much faster than YARN.
const WITHOUT_YARN: &str = "-D mapreduce.framework.name=local";

/// Copies the configuration of the script that `start` starts, and adds these properties to the
/// copy. Returns the start of a script that names the copy by a relative path.
fn with_site(sandbox: &Sandbox, start: &str, properties: &[(&str, &str)]) -> String {
    sandbox.stdout(&format!("{start}rm -rf site; cp -R \"$HADOOP_CONF_DIR\" site"));
    let mut added = String::new();
    for (name, value) in properties {
        let (value, is_final) =
            value.strip_suffix(" final").map_or((*value, false), |it| (it, true));
        added += &format!(
            "<property><name>{name}</name><value>{value}</value><final>{is_final}</final></property>"
        );
    }
    let end = "</configuration>";
    let site = sandbox.read("site/mapred-site.xml").to_string();
    sandbox.write("site/mapred-site.xml", site.replace(end, &(added + end)));
    format!("{start}export HADOOP_CONF_DIR=site\n")
}

/// Holds `books`, with a subfolder, a compressed file and awkward names.
fn with_books() -> Sandbox {
    with_longer_book(1)
}

/// The same, with the first book so many times as long.
fn with_longer_book(times: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let separators = [" ", " é\r\n", "\t", "\n"];
    let text = |seed: usize| -> String {
        let word = |n: usize| format!("w{}{}", (n * n + seed) % 211, separators[n % 4]);
        (0..3000).map(word).collect()
    };
    sandbox.write("books/a b,c.txt", text(1).repeat(times));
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
