//! A property that changes a job's result means the same under `conf` as after `-D`.

use crate::sandbox::Sandbox;

const ROWS: &str = "a\t9\nb\t5\na\t10\nb\t70\na\t1\nb\t6\n";

/// A script for each way to give these properties to a job with three reducers. Each leaves `out`.
fn runs(sandbox: &Sandbox, properties: &[(&str, &str)], reducer: &str) -> [String; 3] {
    sandbox.write("reduce.sh", reducer);
    let flags: String =
        properties.iter().map(|(name, value)| format!(" -D '{name}={value}'")).collect();
    let conf: String =
        properties.iter().map(|(name, value)| format!("{name}: '{value}', ")).collect();
    let job = "input: in.txt, files: reduce.sh, mapper: cat, reducer: sh reduce.sh, reducers: 3";
    sandbox.write("plain.yaml", format!("jobs: {{ a: {{ {job} }} }}"));
    sandbox.write("conf.yaml", format!("jobs: {{ a: {{ {job}, conf: {{ {conf} }} }} }}"));
    let options = "-files reduce.sh -input in.txt -output out -mapper cat -reducer 'sh reduce.sh'";
    [
        format!("tabmill streaming {flags} {options} -numReduceTasks 3"),
        format!("tabmill run plain.yaml {flags} -o out"),
        "tabmill run conf.yaml -o out".to_owned(),
    ]
}

#[track_caller]
fn assert_obeyed(properties: &[(&str, &str)], reducer: &str, wanted: &str) {
    let sandbox = Sandbox::with(&[("in.txt", ROWS), ("list.txt", "shipped\n")]);
    for run in runs(&sandbox, properties, reducer) {
        sandbox
            .prints(&format!("{run} && cat out/part-* | tr -d '\t' | sort -u; rm -r out"), wanted);
    }
}

#[test]
fn a_partitioner_is_obeyed() {
    let properties = [
        ("stream.num.map.output.key.fields", "2"),
        ("mapred.partitioner.class", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"),
        ("mapreduce.partition.keypartitioner.options", "-k1,1"),
    ];
    assert_obeyed(&properties, "awk '!seen[$1]++'", "a1\nb5\n");
}

#[test]
fn a_combiner_is_obeyed() {
    let properties = [
        ("mapred.combiner.class", "org.apache.hadoop.mapred.lib.FieldSelectionMapReduce"),
        ("mapreduce.fieldsel.reduce.output.key.value.fields.spec", "0:0"),
    ];
    assert_obeyed(&properties, "cat", "aa\nbb\n");
}

#[test]
fn the_distributed_cache_is_obeyed() {
    assert_obeyed(
        &[("mapred.cache.files", "list.txt#words")],
        "cat > /dev/null; cat words",
        "shipped\n",
    );
}

#[test]
fn the_variables_of_tasks_are_obeyed() {
    let show = "cat > /dev/null; echo $A/$B/$C/$own_text";
    assert_obeyed(&[("mapred.child.env", "A=1,B=$LC_ALL$UNSET-2")], show, "1/C-2//\n");
    let properties = [
        ("mapred.child.env", "A=1"),
        ("mapreduce.map.env", "A=2"),
        ("mapred.reduce.child.env", "B=3"),
        ("mapreduce.reduce.env.C", "4,5"),
        ("own.text", "abcdef"),
        ("stream.jobconf.truncate.limit", "4"),
    ];
    assert_obeyed(&properties, show, "/3/4,5/abcd\n");
}

#[test]
fn what_cannot_be_obeyed_is_refused() {
    for (name, value, words) in [
        ("mapred.partitioner.class", "org.example.ByYear", "org.example.ByYear"),
        ("mapred.combiner.class", "org.example.Sum", "org.example.Sum"),
        ("mapred.output.value.groupfn.class", "org.example.Group", "could change the result"),
        ("mapred.reducer.new-api", "true", "could change the result"),
        ("mapred.input.dir", "more", "use -input"),
        ("tmpfiles", "list.txt", "use -files"),
    ] {
        let sandbox = Sandbox::with(&[("in.txt", ROWS)]);
        for run in runs(&sandbox, &[(name, value)], "cat") {
            sandbox.fails(&format!("{run} || exit 9"), 9, &[words]);
        }
        // A pipe has one reducer and runs no combiner, so it needs neither class.
        if !["org.example.ByYear", "org.example.Sum"].contains(&value) {
            sandbox.fails("tabmill explain conf.yaml --as pipe", 2, &[words]);
        }
    }
}

#[test]
fn a_map_only_job_says_that_it_has_no_reducers() {
    let run = "tabmill run job.yaml in.txt";
    let with_conf = |conf| Sandbox::with_job(&format!("mapper: cat\nconf: {{ {conf} }}"), ROWS);
    with_conf("mapred.reducer.class: x").fails(run, 2, &["under `reducer`"]);
    with_conf("mapred.reduce.tasks: 2").warns(run, &["does nothing"]);
}
