//! What the Hadoop engine does around a job.

use bstr::ByteSlice;
use predicates::prelude::*;
use predicates::str::contains;

use crate::sandbox::{REPOSITORY, Sandbox};
use crate::{LOCAL_RUNNER, with_books, yarn};

#[test]
fn three_nodes_run_tasks_that_see_nothing_of_the_client() {
    let look = r#"cat > /dev/null; hostname | tr -d 1-3
        for path; do test ! -e "$path" || echo "$path"; done; command -v tabmill mr-sort; echo "$REPO""#;
    let sandbox = Sandbox::with_job("mapper: sh look.sh\nfiles: look.sh\nshuffle: lines", "a\n");
    sandbox.write(
        "look.sh",
        format!("set -- {} {REPOSITORY}/bin\n{look}", sandbox.path("").display()),
    );
    let script = format!(
        "{}hadoop org.apache.hadoop.yarn.client.cli.NodeCLI -list | grep -c 'node[1-3].*RUNNING'
        hadoop org.apache.hadoop.hdfs.tools.DFSAdmin -report -live | grep -c '^Name: 192.0.2.[1-3]:'
        tabmill run job.yaml in.txt --engine hadoop -D mapreduce.job.maps=1",
        yarn()
    );
    sandbox.prints(&script, "3\n3\nnode\n\n");
}

#[test]
fn a_dynamically_linked_tool_gets_a_warning() {
    let sandbox = Sandbox::with(&[("in.txt", "a\n")]);
    let tabmill = env!("CARGO_BIN_EXE_tabmill");
    let script = format!("{LOCAL_RUNNER}{tabmill} wordcount in.txt --engine hadoop");
    sandbox.warns(&script, &["mr-wordcount is dynamically linked"]);
}

#[test]
fn inputs_and_output_on_hdfs_and_nothing_else_left_there() {
    let sandbox = with_books();
    let wanted = sandbox.stdout("mv books/more/* books/more/磨坊; tabmill run wordcount books");
    let run =
        "tabmill run wordcount $REMOTE/books --engine hadoop --tmp $REMOTE/tmp -o $REMOTE/out/";
    let script = format!(
        "{}LC_ALL=C.UTF-8; mkdir -p up/out; mv books up
        touch up/books/_skipped up/out/{{_SUCCESS,part-00007}}
        hadoop fs -mkdir -p hdfs:///test; hadoop fs -put up $REMOTE
        if {run}; then exit 9; fi
        {run} --overwrite -D mapreduce.job.queuename=default
        hadoop fs -get $REMOTE down; cat down/out/part-*",
        yarn()
    );
    let said = contains("already exists").and(contains("application_")).and(contains("map 100%"));
    sandbox.run(&script).success().stdout(wanted.to_vec()).stderr(said);
    assert_eq!(sandbox.names("down"), ["books", "out"]);
    assert!(!sandbox.path("down/out/part-00007").exists());
}

#[test]
fn values_and_files_reach_a_task_unchanged() {
    let yaml = r#"
params:
  label: { type: text }
  list: { type: path }
jobs:
  show:
    input: in.txt
    env: { LABEL: $(label) }
    mapper: sh -c 'printf "%s|%s\n" "$LABEL" "$1"; mr-wordcount map < "$2"' sh $(label) $(list)
    shuffle: lines
"#;
    let sandbox = Sandbox::with(&[("job.yaml", yaml), ("in.txt", "a\n"), ("my 表, #1%", "word\n")]);
    let label = r#"it's "上海", ${HOME} $1 \t"#;
    let run = "tabmill run job.yaml --engine hadoop --list my*";
    sandbox.write("label", label);
    for start in [LOCAL_RUNNER, &yarn()] {
        sandbox.prints(
            &format!("{start}{run} --label \"$(cat label)\""),
            format!("{label}|{label}\nword\t1\n"),
        );
    }
}

#[test]
fn a_secondary_sort_in_a_loop_gives_the_local_answer() {
    let yaml = r#"
params: { input: { type: path }, seed: { type: path } }
jobs:
  rounds:
    repeat:
      from: $(seed)
      until: $(previous.lines) > 0.5 or $(round) = 3
      limit: 3
      jobs:
        sort:
          input: $(input)
          mapper: cat
          partition-by: 1
          sort-by: 1,2:num:desc
          reducer: awk '{ print $1, ++n[$1], $2, $3, ENVIRON["TAG"] }'
          reducers: 2
          conf: { mapreduce.reduce.env: "TAG=r$(round),OTHER=1" }
        add:
          input: $(sort)
          mapper: cat
          reducer: sh -c 'echo reporter:counter:T,lines,1 >&2; cat - $0/part-*' $(previous)
          reducers: 1
          shuffle: lines
"#;
    // Lines that tie in the columns of `sort-by` must all arrive.
    let rows = "a\t9\tx\nb\t-5\tx\na\t10\tx\na\t9\ty\nb\t0.5\tx\n";
    let sandbox = Sandbox::with(&[("job.yaml", yaml), ("in.tsv", rows), ("seed", "seed\n")]);
    let call = "job.yaml in.tsv --seed seed";
    let wanted = sandbox.stdout(&format!("tabmill run {call}"));
    assert!(wanted.starts_with(b"a 1 10 x r2\na 2 9 x r2\na 3 9 y r2\nb 1 0.5 x r2\n"), "{wanted}");
    sandbox.prints(&format!("{}tabmill run {call} --engine hadoop", yarn()), &wanted);
    // Hadoop's local runner sets no variables for a task.
    let without_tags = wanted.replace("r1", "").replace("r2", "");
    let script = format!("{LOCAL_RUNNER}tabmill explain {call} | sh");
    sandbox.run(&script).success().stdout(without_tags).stderr(contains("took `$(").not());
}

#[test]
fn a_missing_hadoop_or_input_is_a_wrong_call() {
    let sandbox = Sandbox::with_job("mapper: cat", "a\n");
    let run = "tabmill run job.yaml in.txt --engine hadoop";
    sandbox.fails(
        &format!("unset HADOOP_HOME; PATH=${{PATH%%:*}}; {run}"),
        2,
        &["HADOOP_HOME", "--hadoop"],
    );
    sandbox.fails(
        &format!("{}tabmill run job.yaml $REMOTE --engine hadoop", yarn()),
        2,
        &["does not exist"],
    );
}

#[test]
fn loops_and_counters_work_as_here() {
    let sandbox = Sandbox::with(&[("in.txt", "5\n")]);
    let call = "$REPO/pipelines/examples/halving.yaml in.txt";
    let wanted = sandbox.stdout(&format!("tabmill run {call}"));
    sandbox.prints(&format!("{LOCAL_RUNNER}tabmill run {call} --engine hadoop"), &wanted);
    let explain = format!("tabmill explain {call} --as hadoop -o a/b > run.sh");
    sandbox.prints(&format!("{LOCAL_RUNNER}{explain}; sh run.sh; cat a/b/part-*"), &wanted);
}

#[test]
fn a_map_only_job_prints_in_the_order_of_its_input() {
    let sandbox = Sandbox::with_job("mapper: cat\nshuffle: lines", "");
    let wanted = sandbox.stdout(
        "mkdir in
        for n in $(seq 5); do seq $((n * 37 % 90)) | sed s/^/$n-/ > in/$n; done
        cat in/*",
    );
    sandbox.prints(
        &format!("{LOCAL_RUNNER}tabmill run job.yaml in --engine hadoop --split-size 100"),
        wanted,
    );
}

#[test]
fn the_script_from_explain_needs_no_tabmill() {
    let sandbox = with_books();
    let wanted = sandbox.stdout("tabmill run topwords books");
    let script = sandbox.stdout("tabmill explain topwords books --as hadoop | tee run.sh");
    assert!(!script.contains_str("tabmill "));
    sandbox.prints(&format!("{}sh run.sh", yarn()), wanted);
}

#[test]
fn the_line_in_the_manual_runs() {
    let page = std::fs::read_to_string(format!("{REPOSITORY}/docs/hadoop.md")).unwrap();
    let line = page.split("```console\n").find(|block| block.starts_with("hadoop jar")).unwrap();
    let sandbox = Sandbox::with(&[("books/a.txt", "to be or not to be\n")]);
    let start = format!(
        "{}hadoop fs -mkdir -p .; hadoop fs -rm -r -f counts >&2; hadoop fs -put -f books",
        yarn()
    );
    let script = format!(
        "{start}; {{ {} }} >&2; hadoop fs -cat counts/part-*",
        line.split("```").next().unwrap()
    );
    sandbox.prints(&script, "be\t2\nnot\t1\nor\t1\nto\t2\n");
}

/// A title sets a floor of a few bytes for the size of a split.
#[test]
fn a_floor_for_splits_is_not_their_size() {
    let sandbox = Sandbox::new();
    crate::table::write_tables(&sandbox);
    sandbox.stdout(&format!("{LOCAL_RUNNER}tabmill filter orders.csv --engine hadoop -o out"));
    sandbox.prints("ls out | grep part", "part-00000\n");
}
