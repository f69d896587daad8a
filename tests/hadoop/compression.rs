//! Neither compressed inputs nor a site that compresses all output change a pipeline's rows.

use std::io::{Read, Write};

use crate::sandbox::Sandbox;
use crate::table::write_tables;
use crate::{LOCAL_RUNNER, WITHOUT_YARN, with_site, yarn};

const ON_HADOOP: &str = "--engine hadoop --reducers 3 --split-size 6K";

#[test]
fn with_the_default_codec() {
    compare("DefaultCodec", "deflate");
}

/// Tabmill cannot read this codec at all.
#[test]
fn with_snappy() {
    compare("SnappyCodec", "snappy");
}

#[test]
fn inputs_are_known_by_their_first_bytes() {
    let sandbox = Sandbox::with(&[("in/a.txt", "a\n"), ("in/plain.gz", "b\n")]);
    let mut lz4 = lz4_flex::frame::FrameEncoder::new(Vec::new());
    lz4.write_all(b"c\n").unwrap();
    sandbox.write("in/c.lz4", lz4.finish().unwrap());
    sandbox.stdout("echo d | gzip > in/d; echo e | xz > in/e.xz");
    let bzip2 = |text: &str| {
        let mut packed = Vec::new();
        bzip2::read::BzEncoder::new(text.as_bytes(), Default::default())
            .read_to_end(&mut packed)
            .unwrap();
        packed
    };
    sandbox.write("in/f", [bzip2(""), bzip2("f\n")].concat());
    let wanted = "a\ta.txt\nb\tplain.gz\nc\tc.lz4\nd\td\ne\te.xz\nf\tf\n";

    let start = yarn();
    sandbox.prints(&format!("{start}tabmill run index in --engine hadoop {WITHOUT_YARN}"), wanted);

    // The first file on the cluster is plain. The name `c.lz4` has it and the rest looked at.
    let upload = "hadoop fs -mkdir -p $REMOTE; hadoop fs -put in $REMOTE";
    let script =
        format!("{start}{upload}; tabmill run index $REMOTE/in --engine hadoop {WITHOUT_YARN}");
    sandbox.prints(&script, wanted);

    // Hadoop alone hands `d` to the mapper as it is stored.
    let job = r#"-input in/d -output raw -mapper "$(command -v mr-wordcount) map""#;
    let script = format!("{LOCAL_RUNNER}hadoop jar $STREAMING_JAR {job}");
    sandbox.fails(&script, 1, &["in/d: it reached the mapper in the gzip format"]);

    let script = format!("{LOCAL_RUNNER}rm in/c.lz4; tabmill explain index in | sh");
    sandbox.prints(&script, wanted.replace("c\tc.lz4\n", ""));
}

#[test]
fn a_table_in_a_codec_that_only_hadoop_has() {
    let sandbox = Sandbox::with(&[("in.csv", "city,amount\nOslo,3\nWuhan,4\nOslo,5\n")]);
    let pack = "-D mapreduce.output.fileoutputformat.compress=true \
        -D mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.SnappyCodec \
        -D stream.map.output=keyonlytext -input in.csv -output packed -mapper cat -reducer NONE";
    sandbox.stdout(&format!("{LOCAL_RUNNER}hadoop jar $STREAMING_JAR {pack}"));
    let run = "tabmill groupby --key city --agg sum:amount --engine hadoop";
    let script = format!(
        "{}mv packed/part-00000.snappy t.csv.snappy; hadoop fs -mkdir -p $REMOTE; hadoop fs -put t.* $REMOTE
        {run} $REMOTE; {run} t.csv.snappy {WITHOUT_YARN}",
        yarn()
    );
    sandbox.prints(&script, "city\tsum_amount\nOslo\t8\nWuhan\t4\n".repeat(2));
}

fn compare(codec: &str, extension: &str) {
    let sandbox = Sandbox::new();
    write_tables(&sandbox);
    let class = format!("org.apache.hadoop.io.compress.{codec}");
    let compress = "mapreduce.output.fileoutputformat.compress";
    let properties = [(compress, "true"), (&format!("{compress}.codec"), &class)];
    let start = with_site(&sandbox, LOCAL_RUNNER, &properties);

    for call in [
        "groupby orders.csv --key city --agg count,sum:amount",
        "join-replicated --left orders.csv --right cities.tsv --on city --type left",
        "median orders.csv --by amount",
    ] {
        let wanted = sandbox.stdout(&format!("tabmill run {call} | sort"));
        assert!(!wanted.is_empty());
        sandbox.prints(&format!("{start}tabmill run {call} {ON_HADOOP} | sort"), wanted);
    }

    // The job that writes `-o` is the only one that obeys the site.
    let sort = "tabmill run sort orders.csv --by amount:num:desc,id:num";
    let wanted = sandbox.stdout(&format!("{sort} -o plain && cat plain/part-*"));
    let script = format!("{start}{sort} {ON_HADOOP} -o packed; hadoop fs -text packed/part-*");
    sandbox.prints(&script, wanted);
    assert!(sandbox.path(&format!("packed/part-00000.{extension}")).is_file());
}
