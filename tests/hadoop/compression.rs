//! Neither compressed inputs nor a site that compresses all output change a pipeline's rows.

use std::io::{Read, Write};

use crate::sandbox::Sandbox;
use crate::table::write_tables;
use crate::{LOCAL_RUNNER, yarn};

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
    sandbox.prints(&format!("{start}tabmill run index in --engine hadoop"), wanted);

    // The first file on the cluster is plain. The name `c.lz4` has it and the rest looked at.
    let upload = "hadoop fs -mkdir -p $REMOTE; hadoop fs -put in $REMOTE";
    let script = format!("{start}{upload}; tabmill run index $REMOTE/in --engine hadoop");
    sandbox.prints(&script, wanted);

    // Hadoop alone hands `d` to the mapper as it is stored.
    let job = r#"-input in/d -output raw -mapper "$(command -v mr-wordcount) map""#;
    let script = format!("{LOCAL_RUNNER}hadoop jar $STREAMING_JAR {job}");
    sandbox.fails(&script, 1, &["in/d: it reached the mapper in the gzip format"]);

    let script = format!("{LOCAL_RUNNER}rm in/c.lz4; tabmill explain index in | sh");
    sandbox.prints(&script, wanted.replace("c\tc.lz4\n", ""));
}

fn compare(codec: &str, extension: &str) {
    let sandbox = Sandbox::new();
    write_tables(&sandbox);
    let start = configure_site(&sandbox, codec);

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

/// Copies the local runner's configuration, and switches compression on in the copy's
/// `mapred-site.xml`. Returns the start of a script that uses it.
fn configure_site(sandbox: &Sandbox, codec: &str) -> String {
    sandbox.stdout(&format!("{LOCAL_RUNNER}cp -R \"$HADOOP_CONF_DIR\" site"));
    let compression = format!(
        "<property>
           <name>mapreduce.output.fileoutputformat.compress</name>
           <value>true</value>
         </property>
         <property>
           <name>mapreduce.output.fileoutputformat.compress.codec</name>
           <value>org.apache.hadoop.io.compress.{codec}</value>
         </property>
         </configuration>"
    );
    let site = sandbox.read("site/mapred-site.xml").to_string();
    sandbox.write("site/mapred-site.xml", site.replace("</configuration>", &compression));
    format!("{LOCAL_RUNNER}export HADOOP_CONF_DIR=$HERE/site\n")
}
