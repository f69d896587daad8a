//! `tabmill explain streaming`, and the keys of a pipeline that stand for Streaming's flags.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

const LIBRARY: &str = "org.apache.hadoop.mapred.lib";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("in/a", "b\t2\tx\na\t9\ty\nb\t10\tz\n"),
        ("in/b", "c\nb\t1\n"),
        ("more", "d\t4\n"),
        ("lib/map.sh", "#!/bin/sh\ncat; echo \"$LABEL $my_label\"\n"),
        ("lib/side", "from the side\n"),
    ]);
    sandbox.stdout("tar -C lib -czf lib.tgz side");
    sandbox
}

/// The flags of jobs that both a pipeline and a pipe can stand for.
fn plain_jobs() -> Vec<String> {
    let jobs = [
        "-input in -mapper cat",
        "-input 'in/{a,b}' -mapper cat -reducer 'cut -f 1' -combiner cat",
        "-input in/a -mapper 'cut -f 2' -reducer cat -numReduceTasks 0",
        r#"-input in -mapper "sh -c 'cat; echo \$(echo a) \$\$x | tr -d 0-9'" -reducer "awk '{ print \$1 }'""#,
        "-D 'my.label=$(x) ${mapreduce.job.name}' -D mapred.job.name=n -files lib/map.sh#m \
         -input in/a -mapper m -cmdenv LABEL=l",
        "-input in/a -mapper cat -cmdenv 'LABEL=$x'",
        "-D mapreduce.my.limit=5 -input in/a -mapper 'printenv map_input_file mapreduce_my_limit'",
        "-input in/a -mapper map.sh -file lib/map.sh",
        "-input in/a -mapper 'sh lib/map.sh'",
        "-D stream.num.map.output.key.fields=2 -input in -mapper cat -reducer 'cut -f 2,3'",
        "-D stream.reduce.output=keyonlytext -input in -mapper cat -reducer 'cut -f 1'",
    ];
    jobs.map(String::from).to_vec()
}

fn other_jobs() -> Vec<String> {
    vec![
        format!(
            "-D stream.num.map.output.key.fields=2 -D mapred.text.key.partitioner.options=-k1,1 \
             -D mapred.output.key.comparator.class={LIBRARY}.KeyFieldBasedComparator \
             -D mapred.text.key.comparator.options='-k1,1 -k2,2nr' -input in/a -mapper cat \
             -reducer cat -numReduceTasks 3 -partitioner {LIBRARY}.KeyFieldBasedPartitioner"
        ),
        format!("-input in/a -mapper cat -inputformat {LIBRARY}.NLineInputFormat"),
        "-input in/a -mapper cat -inputreader StreamXmlRecordReader,begin=b,end=y".to_owned(),
        "-archives lib.tgz#lib -input in/a -mapper 'cat - lib/side'".to_owned(),
        "-input in/a".to_owned(),
        "-input in/a -mapper 'sed s/.*/LongValueSum:n\\t1/' -reducer aggregate -cmdenv 'A=$x'"
            .to_owned(),
        "-D stream.map.output=keyonlytext -input in/a -mapper cat -reducer cat".to_owned(),
    ]
}

fn parts_of_job(sandbox: &Sandbox, flags: &str) -> bstr::BString {
    sandbox.stdout(&format!("tabmill streaming {flags} -output out && tail out/p* && rm -r out"))
}

#[test]
fn the_pipeline_file_writes_the_parts_of_the_job() {
    let sandbox = sandbox();
    for flags in [plain_jobs(), other_jobs()].concat() {
        let script = format!(
            "tabmill explain streaming {flags} -output unused > job.yaml &&
             tabmill run job.yaml -o out && tail out/p* && rm -r out"
        );
        sandbox.prints(&script, parts_of_job(&sandbox, &flags));
    }
}

#[test]
fn the_pipe_writes_the_part_of_the_job_or_is_refused() {
    let sandbox = sandbox();
    for flags in plain_jobs() {
        let script = format!(
            "tabmill explain streaming {flags} -output out --as pipe | sh && tail out/p* && rm -r out"
        );
        sandbox.prints(&script, parts_of_job(&sandbox, &flags));
    }
    for flags in other_jobs() {
        let script = format!("tabmill explain --as pipe streaming {flags} -output out");
        sandbox.fails(&script, 2, &["a pipe has nothing to stand for"]);
    }
}

#[test]
fn the_file_takes_other_inputs_and_needs_none_to_be_written() {
    let sandbox = sandbox();
    let yaml = sandbox.stdout(
        "tabmill explain streaming --as=yaml -input hdfs:///logs -output in -mapper cat | tee job.yaml",
    );
    assert!(yaml.contains_str("default: hdfs:///logs"), "{yaml}");
    sandbox.prints("tabmill run job.yaml more", "d\t4\n");
}

#[test]
fn with_no_output_the_pipe_prints_the_rows_of_all_inputs() {
    let script = "tabmill explain streaming -input more,in/b -mapper cat --as pipe | sh";
    sandbox().prints(script, "b\t1\nc\t\nd\t4\n");
}

#[test]
fn what_a_pipeline_would_do_otherwise_is_said() {
    let sandbox = sandbox();
    let explain = "tabmill explain streaming -output out -mapper cat -input more";
    sandbox.warns(&format!("{explain} -lazyOutput"), &["-lazyOutput"]);
    sandbox.warns(&format!("{explain},in"), &["its inputs", "more in"]);
    sandbox.fails(&format!("{explain} in in/a"), 2, &["named twice"]);
    sandbox.fails(&format!("{explain} --as table"), 2, &["table"]);
}

#[test]
fn a_mapper_called_aggregate_is_a_program_and_gets_its_variables() {
    let sandbox = Sandbox::with_job("mapper: aggregate\nfiles: [aggregate]\nenv: { A: x y }", "");
    sandbox.write("aggregate", "#!/bin/sh\necho \"$A\"");
    sandbox.prints("tabmill run job.yaml in.txt", "x y\t\n");
}

#[test]
fn a_shipped_file_may_have_a_number_sign_in_its_own_name() {
    let sandbox = Sandbox::with_job("mapper: cat - a#b\nfiles: [a#b]", "");
    sandbox.write("a", "the other file\n");
    sandbox.write("a#b", "itself\n");
    sandbox.prints("tabmill run job.yaml in.txt", "itself\t\n");
}
