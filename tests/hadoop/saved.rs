//! Files as people save them give the same rows on Hadoop as here.

use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, yarn};

/// Writes a file with so many lines that Hadoop would cut it into several splits.
fn write(sandbox: &Sandbox, name: &str, top: &str, row: fn(usize) -> String, end: &str) {
    let rows: String = (0..400).map(row).collect();
    sandbox.write(name, format!("{top}{rows}{end}"));
}

fn compare(sandbox: &Sandbox, call: &str) {
    let wanted = sandbox.stdout(&format!("tabmill run {call} | sort"));
    assert!(wanted.len() > 20, "{call}");
    let hadoop = format!("tabmill run {call} --engine hadoop --reducers 2 --split-size 3K | sort");
    sandbox.prints(&format!("{LOCAL_RUNNER}{hadoop}"), &wanted);
}

#[test]
fn encodings_titles_and_dumps() {
    let sandbox = Sandbox::new();
    write(
        &sandbox,
        "a",
        "Title\r\n# note\r\nk ;n\r\n",
        |n| format!("ポ表{} ;1.{n:03}\r\n", n % 7),
        "Total;9\r\n",
    );
    // One byte of each of these characters is that of a line break.
    write(&sandbox, "b", "k\tm\r\n", |n| format!("ポ表{}\t上不{n}\r\n", n % 9), "");
    write(&sandbox, "dump", "", |n| format!("{}\ta\r\\\nb{}\t\\N\n", n % 3, n % 5), "");
    sandbox.stdout("iconv -f utf-8 -t shift_jis a > a.csv; iconv -f utf-8 -t utf-16le b > b.tsv");
    let left = "--left-encoding shift_jis --left-skip 1 --left-skip-footer 1 --left-comment '#' --left-trim";
    let sides =
        "--left a.csv --right b.tsv --on k --right-encoding utf-16le --left-where 'n > 1.390'";
    compare(&sandbox, &format!("join-repartition {sides} {left} --thousands ."));
    compare(&sandbox, "groupby dump --escape backslash --key 1,2 --agg count:3");
}

#[test]
fn logs_and_documents() {
    let sandbox = Sandbox::new();
    write(
        &sandbox,
        "w3c",
        "#Fields: k n\r\n",
        |n| format!("{} {n}\r\n#Date: now\r\n", n % 7),
        "#Fields: k n\r\n0 -\r\n",
    );
    write(&sandbox, "json", "[", |n| format!("{{\"k\":\n{}}},\n", n % 9), "{}]");
    write(&sandbox, "syslog", "", |n| format!("Mar 31 0{}:00:00 h p[{n}]: \"a b\"\n", n % 9), "");
    compare(&sandbox, "groupby w3c --format w3c --key k --agg sum:n");
    compare(&sandbox, "distinct json --format json");
    sandbox.stdout(r#"tabmill run filter syslog --pattern '^(?P<time>.{15}) .*"(?P<text>.*)"$' --year 2024 --zone Europe/Berlin -o kept"#);
    compare(&sandbox, "groupby kept --key time:hour,text");
}

#[test]
fn a_later_file_on_the_cluster_is_read_by_name_or_refused() {
    let sandbox = Sandbox::with(&[("in/1.csv", "a,b\n1,2\n"), ("in/2.csv", "b,a\n20,10\n")]);
    let start = format!("{}hadoop fs -mkdir -p $REMOTE; hadoop fs -put -f in $REMOTE/\n", yarn());
    // The local runner reads HDFS too, and shows what its tasks have said.
    let run = "tabmill run groupby $REMOTE/in --agg sum:a --engine hadoop -D mapreduce.framework.name=local";
    sandbox.fails(&format!("{start}{run}"), 1, &["2.csv", "--by-name"]);
    sandbox.prints(&format!("{}{run} --by-name", yarn()), "sum_a\n11\n");
}
