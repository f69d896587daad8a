//! A site that compresses the output of every job changes no pipeline's rows.

use crate::LOCAL_RUNNER;
use crate::sandbox::Sandbox;
use crate::table::write_tables;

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
