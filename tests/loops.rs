//! Loops over one job and over several, in a run, in a script and with `--resume`.

use predicates::str::contains;

use crate::sandbox::Sandbox;

/// Doubles and then adds the round. `add` reports the new number as the counter `size`.
const GROW: &str = r#"
params:
  input: { type: path }
  limit: { type: int, default: 3 }
  enough: { type: int, default: 9999 }
every-job: { shuffle: lines }
jobs:
  grow:
    repeat:
      from: $(input)
      limit: $(limit)
      until: $(this.size) > $(enough)
      at-limit: keep
      jobs:
        double: { input: $(previous), files: double.sh, mapper: sh double.sh $(round) }
        add:
          input: $(double)
          mapper: awk '{ print $1 + $(round); print "reporter:counter:T,size," $1 + $(round) > "/dev/stderr" }'
"#;

const DOUBLE: &str = r#"echo $1 >> $HERE/ran
ls -d $HERE/tmp/*/*-[0-9]* | grep -vc 'done$\|/job-' >> $HERE/held
test ! -e $HERE/broken-$1 && awk '{ print 2 * $1 }'"#;

fn with_yaml(yaml: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("job.yaml", yaml), ("double.sh", DOUBLE), ("in.txt", "1\n")]);
    sandbox.stdout("mkdir tmp");
    sandbox
}

#[track_caller]
fn assert_run_and_script_print(sandbox: &Sandbox, arguments: &str, wanted: &str) {
    sandbox.prints_calmly(&format!("tabmill run job.yaml {arguments}"), wanted);
    sandbox.prints_calmly(&format!("tabmill explain job.yaml {arguments} --as pipe | sh"), wanted);
}

#[test]
fn a_loop_runs_its_jobs_until_the_condition_or_the_limit() {
    let sandbox = with_yaml(GROW);
    assert_run_and_script_print(&sandbox, "in.txt", "19\n");
    assert_run_and_script_print(&sandbox, "in.txt --enough 7", "8\n");
    assert_run_and_script_print(&sandbox, "in.txt --until double", "16\n");
    assert_run_and_script_print(&sandbox, "in.txt --until grow", "19\n");
    sandbox.prints(
        "gzip < in.txt | tabmill run job.yaml - --keep kept; cat kept/{double,grow}/*",
        "19\n16\n19\n",
    );
    sandbox.prints("tabmill filter in.txt --then job.yaml --then topk --by 1", "19\n");
    sandbox
        .run("tabmill explain job.yaml in.txt --as mermaid")
        .stdout(contains("job1 -. repeats .-> job0"));

    sandbox.write("job.yaml", GROW.replace("keep", "fail"));
    sandbox.fails(
        "tabmill run job.yaml in.txt -o out",
        1,
        &["limit of 3 rounds", "at-limit: keep"],
    );
    sandbox.fails("tabmill explain job.yaml in.txt --as pipe | sh", 1, &["too many rounds"]);
}

#[test]
fn a_round_sees_the_counters_of_the_one_before() {
    let sandbox = with_yaml(
        r#"
every-job: { shuffle: lines }
jobs:
  start: { input: in.txt, mapper: "sh -c 'echo reporter:counter:T,n,5 >&2'" }
  count:
    repeat:
      from: $(start)
      limit: 9
      until: $(this.n) = $(previous.n) and $(first.n) = 1
      jobs:
        first: { input: in.txt, mapper: "sh -c 'echo reporter:counter:T,n,1 >&2'" }
        early:
          when: $(round) < 3
          input: in.txt
          mapper: sh -c 'echo reporter:counter:T,n,$(previous.n) >&2; echo early'
        late: { when: $(early.n) = 0, input: in.txt, mapper: echo $(round) $(previous.n) }
  end: { when: $(count.n) = 1, input: $(count), mapper: "sed 's/$/ $(count.n)/'" }
"#,
    );
    // The totals are 6, 7, 1 and 1.
    assert_run_and_script_print(&sandbox, "", "4 1 1\n");
}

#[test]
fn a_loop_may_be_skipped_and_may_feed_a_step() {
    let sandbox = with_yaml(
        "
params: { input: { type: path }, loud: { type: flag } }
every-job: { shuffle: lines }
jobs:
  plain: { input: $(input), mapper: cat }
  shout:
    when: $(plain.n) = 0 and $(loud) = true
    repeat:
      from: $(plain)
      limit: 2
      jobs:
        second: { input: $(first), mapper: sed s/$/b/ }
        first: { input: $(previous), mapper: sed s/$/a/ }
",
    );
    assert_run_and_script_print(&sandbox, "in.txt", "1\n");
    // `first` runs first, but is written last, and so gives the output.
    assert_run_and_script_print(&sandbox, "in.txt --loud", "1aa\n");
    sandbox.write("outer.yaml", format!("{GROW}  best: {{ run: topk $(grow) --by 1 }}"));
    sandbox.prints("tabmill run outer.yaml in.txt", "19\n");
}

#[test]
fn a_parameter_is_a_folder_of_parts_in_the_first_round_too() {
    let sandbox = with_yaml(
        "
params: { seed: { type: path, required: false } }
jobs:
  a:
    input: in.txt
    mapper: sh -c 'test -z \"$1\" || cat $1/part-*; echo $0' $(round) $(previous)
    shuffle: lines
    repeat: { from: $(seed), limit: 2 }
",
    );
    sandbox.write("seed.txt", "x\r\ny");
    assert_run_and_script_print(&sandbox, "--seed seed.txt", "x\ny\n1\n2\n");
    assert_run_and_script_print(&sandbox, "", "1\n2\n");
}

#[test]
fn a_stream_that_a_loop_starts_from_is_not_used_up_before() {
    let yaml = GROW.replace(
        "jobs:\n  grow:",
        "jobs:\n  peek: { input: $(input), mapper: mr-wordcount map }\n  grow:",
    );
    with_yaml(&yaml).prints(
        "seq 1500000 | tabmill run job.yaml - --limit 1 --until double | wc -l",
        "1500000\n",
    );
}

#[test]
fn a_pipeline_keeps_its_own_round() {
    let yaml = "params: { round: { type: text, default: up } }
jobs: { a: { input: in.txt, mapper: echo $(round), shuffle: lines, repeat: { limit: 2 } } }";
    assert_run_and_script_print(&with_yaml(yaml), "", "up\n");
}

#[test]
fn an_until_that_reads_an_unreported_counter_warns() {
    let with_until = |until| with_yaml(&GROW.replace("$(this.size) > $(enough)", until));
    let run = "tabmill run job.yaml in.txt";
    with_until("$(previous.size) = 0").warns(run, &["first round", "`$(this.size)`"]);
    with_until("$(double.size) = 0").warns(run, &["`$(double.size)`", "reported `add.size`"]);
    let sandbox = with_until("$(this.left) = 0");
    sandbox.warns(run, &["`$(this.left)`", "reported `add.size`"]);
    sandbox.warns("tabmill explain job.yaml in.txt --as pipe | sh", &["`$(this.left)`"]);
    for empty_or_not in ["/dev/null", "in.txt"] {
        sandbox
            .run(&format!("tabmill median {empty_or_not} 2>&1 | grep rounds-to-come"))
            .stdout("");
    }
}

#[test]
fn earlier_rounds_are_removed() {
    for resume in ["", "--resume"] {
        let sandbox = with_yaml(GROW);
        sandbox.stdout(&format!("tabmill run job.yaml in.txt --limit 5 --tmp tmp {resume}"));
        assert_eq!(sandbox.read("held"), "0\n1\n1\n1\n1\n", "{resume}");
    }
}

#[test]
fn resume_goes_on_from_the_last_whole_round() {
    let sandbox = with_yaml(&GROW.replace("keep", "fail"));
    let run = "tabmill run job.yaml in.txt --resume --tmp tmp";
    for (change, flags, ran) in [
        ("touch broken-4", "--limit 9", "1\n2\n3\n4\n"),
        ("", "--limit 9", "4\n"),
        ("rm broken-4", "--limit 5", "4\n5\n"),
        ("", "--limit 6", "6\n"),
        ("", "--limit 2", "1\n2\n"),
        ("echo >> double.sh", "--limit 3", "1\n2\n3\n"),
        ("echo 7 >> tmp/*/add-3.*/part-00000", "--limit 4", "1\n2\n3\n4\n"),
    ] {
        sandbox.fails(&format!(": > ran\n{change}\n{run} {flags}"), 1, &[]);
        assert_eq!(sandbox.read("ran"), ran, "{change} {flags}");
    }
    sandbox.prints(&format!(": > ran; {run} --limit 9 --enough 50; cat ran"), "89\n5\n");
    assert_eq!(sandbox.names("tmp"), [""; 0]);
}

#[test]
fn rounds_are_shown() {
    let sandbox = with_yaml(GROW);
    let run = "tabmill run job.yaml in.txt --stats run.json --report run.html";
    sandbox.run(run).success().stderr(contains("[add, round 2] T: size=8"));
    assert!(sandbox.read("run.html").to_string().contains("Job double, round 3"));
    let stats: serde_json::Value = serde_json::from_slice(&sandbox.read("run.json")).unwrap();
    let third = &stats["jobs"][2];
    assert_eq!(
        serde_json::json!([third["name"], third["round"], third["after"]]),
        serde_json::json!(["double", 2, [1]])
    );
    sandbox.fails("touch broken-2; tabmill run job.yaml in.txt", 1, &["job `double`, round 2"]);
}

#[test]
fn mistakes_in_a_loop_are_refused() {
    const JOB: &str = "{ input: in.txt, mapper: cat }";
    let with_jobs = |jobs: &str| format!("l: {{ repeat: {{ limit: 2, jobs: {{ {jobs} }} }} }}");
    for (jobs, words) in [
        (with_jobs(""), "at least one job"),
        (with_jobs("a: { run: sort in.txt }"), "only jobs with a `mapper`"),
        (with_jobs("a: { input: in.txt, mapper: cat, repeat: { limit: 2 } }"), "another loop"),
        (with_jobs(&format!("l: {JOB}")), "its loop has this name"),
        (with_jobs(&format!("a: {JOB}")) + &format!(", a: {JOB}"), "another job has this name"),
        (with_jobs("a: { input: $(l), mapper: cat }"), "l needs l"),
        (
            with_jobs("a: { input: $(b), mapper: cat }, b: { input: $(a), mapper: cat }"),
            "a needs b needs a",
        ),
        (
            with_jobs("a: { input: $(z), mapper: cat }") + ", z: { input: $(a), mapper: cat }",
            "l needs z needs l",
        ),
        (
            format!("l: {{ mapper: cat, repeat: {{ limit: 2, jobs: {{ a: {JOB} }} }} }}"),
            "only `when`",
        ),
        ("a: { input: in.txt, mapper: echo $(round) }".to_owned(), "the jobs of a loop"),
        (
            "a: { input: x, mapper: cat, when: $(round) = 1, repeat: { limit: 2 } }".to_owned(),
            "tested once",
        ),
        (
            "a: { input: x, mapper: cat, repeat: { limit: 2, from: in.txt } }".to_owned(),
            "type `path`",
        ),
        ("a: { input: x, mapper: cat, repeat: { limit: 2, at-limit: kep } }".to_owned(), "`keep`?"),
    ] {
        with_yaml(&format!("jobs: {{ {jobs} }}")).fails(
            "tabmill run job.yaml",
            2,
            &["job.yaml:1", words],
        );
    }
    let unstarted = with_jobs("a: { input: $(previous), mapper: cat }");
    with_yaml(&format!("jobs: {{ {unstarted} }}")).fails("tabmill run job.yaml", 1, &["a `from`"]);
    let varying = with_jobs("a: { input: in.txt, mapper: cat, reducer: cat, sort-by: $(round) }");
    let explain = "tabmill explain job.yaml --as pipe";
    with_yaml(&format!("jobs: {{ {varying} }}")).fails(explain, 2, &["sort-by: a script cannot"]);
    let skipped = with_jobs("a: { when: $(round) = 1, input: in.txt, mapper: cat }");
    with_yaml(&format!("jobs: {{ {skipped} }}")).fails("tabmill run job.yaml", 1, &["in round 2"]);
}

#[test]
fn k_means_finds_its_three_clusters() {
    let sandbox = Sandbox::new();
    sandbox.stdout("cp $REPO/pipelines/examples/kmeans/* .; mv kmeans.yaml job.yaml");
    let arguments = "points.tsv --centres centres.tsv";
    let wanted = "a\t1.2500\t1.3750\nb\t8.7500\t8.6250\nc\t1.2500\t8.8750\n";
    assert_run_and_script_print(&sandbox, arguments, wanted);
    sandbox
        .prints(&format!("tabmill run job.yaml {arguments} --split-size 40 --reducers 2"), wanted);
}

#[test]
fn a_counter_whose_name_hadoop_cuts_still_steers() {
    let name = "size".repeat(20);
    let sandbox = with_yaml(&GROW.replace("size", &name));
    assert_run_and_script_print(&sandbox, "in.txt --enough 5", "8\n");
}
