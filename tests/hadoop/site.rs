//! What a site's own settings, noise and tables do to a run, which is to be nothing.

use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, WITHOUT_YARN, with_site, yarn};

/// Each of these would change the rows or fail a job.
const AWKWARD: &[(&str, &str)] = &[
    ("mapreduce.input.fileinputformat.list-status.num-threads", "8 final"),
    ("mapreduce.input.linerecordreader.line.maxlength", "6"),
    ("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false"),
    (
        "mapreduce.job.output.key.comparator.class",
        "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
    ),
    ("mapreduce.partition.keycomparator.options", "-r"),
    ("mapreduce.map.output.key.field.separator", "1"),
    ("mapreduce.output.textoutputformat.separator", ","),
    ("mapreduce.map.failures.maxpercent", "100"),
    ("stream.jobconf.truncate.limit", "3"),
    ("stream.map.input.ignoreKey", "false"),
    ("stream.map.output.field.separator", "2"),
    ("stream.num.reduce.output.key.fields", "2"),
    ("stream.non.zero.exit.is.failure", "false"),
    ("stream.stderr.reporter.prefix", "site:"),
];

const NOISY_HADOOP: &str = r#"#!/bin/sh
for n in 1 2 3 4 5 6; do echo "SLF4J: notice $n" >&2; done
echo "hadoop-env.sh: line 3: /etc/profile.d/gone: No such file or directory" >&2
exec $HADOOP_HOME/bin/hadoop "$@"
"#;

/// Its files are equally long, so only the order of the listing tells Hadoop's tasks apart.
fn with_days(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for day in 10..10 + count {
        sandbox.write(&format!("days/day {day},a/part"), format!("day{day}\t{}\n", day % 3));
    }
    sandbox
}

#[test]
fn awkward_settings_and_noise_change_no_rows() {
    let sandbox = with_days(6);
    sandbox.write_script("hadoop", NOISY_HADOOP);
    let start = with_site(&sandbox, &yarn(), AWKWARD);
    let flags = "--engine hadoop --hadoop ./hadoop --reducers 2";
    let wanted =
        sandbox.stdout("tabmill filter days; tabmill median days --by 2; tabmill wordcount days");
    let script = format!(
        "{start}hadoop fs -mkdir -p $REMOTE; hadoop fs -put days $REMOTE
        tabmill filter $REMOTE/days {flags}
        tabmill median $REMOTE/days --by 2 {flags} {WITHOUT_YARN}
        tabmill wordcount $REMOTE/days {flags} -o $REMOTE/out
        hadoop fs -test -e $REMOTE/out/_SUCCESS; hadoop fs -cat $REMOTE/out/part-* | sort"
    );
    sandbox.prints(&script, &wanted);
    sandbox.fails(&format!("{start}tabmill filter $REMOTE/none {flags}"), 2, &["does not exist"]);
}

#[test]
fn awkward_settings_change_nothing_in_a_script_and_hide_no_failure() {
    let sandbox = with_days(3);
    let start = with_site(&sandbox, LOCAL_RUNNER, AWKWARD);
    let wanted = sandbox.stdout("tabmill topwords days");
    sandbox.prints(&format!("{start}tabmill explain topwords days --as hadoop | sh"), wanted);
    sandbox.fails(
        &format!("{start}tabmill groupby days --agg sum:1 --engine hadoop"),
        1,
        &["day1"],
    );
}

#[test]
fn a_setting_that_no_job_can_overrule_is_refused() {
    let sandbox = with_days(1);
    for property in [
        ("textinputformat.record.delimiter", "y"),
        ("mapreduce.input.linerecordreader.line.maxlength", "6 final"),
        ("mapreduce.job.reduces", "3 final"),
        ("mapreduce.partition.keypartitioner.options", "-k2,2 final"),
        ("stream.jobconf.truncate.limit", "0 final"),
    ] {
        let start = with_site(&sandbox, LOCAL_RUNNER, &[property]);
        let script = format!("{start}tabmill distinct days --engine hadoop");
        sandbox.fails(&script, 1, &["a site file sets", property.0, "-D"]);
    }
}

/// A few very long names take the place of thousands of files, each of which would be a task.
#[test]
fn inputs_whose_names_fill_a_variable_or_a_command_line() {
    let sandbox = with_days(20);
    let deep = format!("$REMOTE{}", format!("/{}", "x".repeat(250)).repeat(28));
    let wanted = sandbox.stdout("tabmill wordcount days; tabmill filter days days");
    let script = format!(
        "{}hadoop fs -mkdir -p {deep}; hadoop fs -put days {deep}
        tabmill wordcount {deep}/days --engine hadoop
        tabmill filter {deep}/days {deep}/days --engine hadoop {WITHOUT_YARN}",
        yarn()
    );
    sandbox.prints(&script, wanted);
}

#[test]
fn side_files_on_hdfs_reach_tasks_without_yarn() {
    let sandbox = with_days(3);
    let call = "sort days --by 2,1 --reducers 2";
    let wanted = sandbox.stdout(&format!("tabmill {call}")).repeat(2);
    let start = with_site(&sandbox, &yarn(), &[("mapreduce.framework.name", "local")]);
    let script =
        format!("{start}tabmill {call} --engine hadoop; tabmill explain {call} --as hadoop | sh");
    sandbox.prints(&script, wanted);
}

#[test]
fn a_temporary_folder_may_have_any_name() {
    let sandbox = with_days(1);
    let run =
        "mkdir 'a b%'; TMPDIR=$HERE/a\\ b% tabmill wordcount days --engine hadoop; rmdir 'a b%'";
    sandbox.prints(&format!("{LOCAL_RUNNER}{run}"), "1\t1\nday10\t1\n");
}
