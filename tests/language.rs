//! The parts of the YAML language that decide what runs.

use predicates::str::contains;

use crate::sandbox::Sandbox;

const COUNT: &str = "mapper: sh -c 'echo reporter:counter:Mill,lines,$$(wc -l) >&2'";

#[test]
fn a_loop_ends_on_a_counter_or_fails_at_its_limit() {
    let sandbox = Sandbox::with(&[("in.txt", "1\n12\n")]);
    sandbox.stdout("cp $REPO/pipelines/examples/halving.yaml job.yaml");
    sandbox.prints(
        "tabmill run job.yaml in.txt -o out -q && cat out/part-* && rm -r out",
        "1\t0\n1.5\t3\n",
    );
    sandbox.run("tabmill explain job.yaml in.txt").success().stdout(contains("repeats"));
    sandbox.fails(
        "sed -i s/64/2/ job.yaml; tabmill run job.yaml in.txt -o out",
        1,
        &["limit of 2 rounds"],
    );
    sandbox
        .prints("sed -i 's/until:[^,]*,//' job.yaml; tabmill run job.yaml in.txt", "1\t0\n3\t2\n");
}

#[test]
fn counters_skip_jobs_and_fail_runs() {
    let keys =
        format!("{COUNT}\nfail-if: {{ $(this.lines) > 2: $(only.lines) lines are too many }}");
    let sandbox = Sandbox::with_job(&keys, "a\n");
    let more = r"
  more:
    when: $(only.lines) = 2
    input: $(only)
    mapper: printf 'x\t%s' $(only.lines)
";
    sandbox.write("job.yaml", [&sandbox.read("job.yaml")[..], more.as_bytes()].concat());
    sandbox.prints("tabmill run job.yaml in.txt -o first && cat first/*", "");
    sandbox.prints("seq 2 | tabmill run job.yaml - -o second && cat second/*", "x\t2\n");
    sandbox.fails("seq 3 | tabmill run job.yaml - -o out", 1, &["3 lines are too many"]);
}

#[test]
fn a_let_command_sees_the_inputs_and_gives_words() {
    let yaml = "
extends: bases/base.yaml
params:
  tag: { type: text, repeats: true, required: false }
let:
  seen: sh look.sh $(input)
jobs:
  show:
    input: $(input)
    mapper: echo $(--base) $(seen.file) x$(seen.none) -t$(tag)
beside:
  _files: $(seen.file)
";
    let base = "
params:
  input: { type: path }
  k: { type: int, default: 7 }
every-job: { shuffle: lines }
";
    let look = "
echo none
echo looking >&2
while read size head name; do echo file=$name:$size:$(cat $head); done < $1
";
    let sandbox = Sandbox::with(&[
        ("job.yaml", yaml),
        ("bases/base.yaml", base),
        ("look.sh", look),
        ("a", "one"),
    ]);
    sandbox.prints("tabmill run job.yaml a --tag p --tag q", "--k=7 a:3:one -tp -tq\n");
    sandbox
        .run("echo two | tabmill run job.yaml a - -o kept")
        .success()
        .stderr(contains("looking"));
    assert_eq!(sandbox.read("kept/_files"), "a:3:one\n-:4:two\n");
    sandbox.write("look.sh", "echo file=a");
    sandbox.fails(
        "tabmill run job.yaml a -o out",
        2,
        &["job.yaml:10", "`$(seen.none)` has no value"],
    );
    sandbox.write("look.sh", "echo no good >&2; exit 1");
    sandbox.fails("tabmill run job.yaml a -o out", 1, &["no good"]);
    sandbox.write("bases/base.yaml", "extends: ../job.yaml");
    sandbox.fails("tabmill run job.yaml a", 2, &["cycle"]);
}

#[test]
fn names_out_of_place_are_refused() {
    for (keys, words) in [
        ("mapper: cat $(previous)", "has `repeat`"),
        ("mapper: cat $(this.lines)", "`fail-if` or `until`"),
        ("mapper: cat $(only.lines)", "cycle"),
        ("mapper: cat\nwhen: a=b", "spaces around"),
        ("mapper: cat\nwhen: a < b", "compares numbers"),
        ("mapper: cat\nwhen: a = b", "every job is skipped"),
        ("mapper: cat\nrepeat: { limit: 0 }", "from 1"),
    ] {
        Sandbox::with_job(keys, "a\n").fails("tabmill run job.yaml in.txt", 2, &[words]);
    }
}

#[test]
fn a_uri_needs_the_hadoop_engine() {
    let sandbox = Sandbox::with_job("mapper: cat", "a\tb\n");
    sandbox.prints("tabmill run job.yaml file://$HERE/in.txt", "a\tb\n");
    for flags in ["hdfs:///in", "in.txt -o hdfs:///out", "in.txt --tmp hdfs:///tmp"] {
        sandbox.fails(&format!("tabmill run job.yaml {flags}"), 2, &["--engine hadoop"]);
    }
}

#[test]
fn a_busy_executable_reports_its_status() {
    let script = "export mapreduce_task_partition=0 mapreduce_task_timeout=40
                  seq 2000000 | mr-wordcount map > /dev/null";
    Sandbox::new().run(script).success().stderr(contains("reporter:status:working"));
}

#[test]
fn prefixed_params_copy_the_flags_of_a_base() {
    let base = "
params:
  input: { type: path }
  tag: { type: text, repeats: true }
  loud: { type: flag }
  k: { type: int, default: 7 }
";
    let pair = "
extends: middle.yaml
params:
  b-tag: { type: text, default: written }
prefixed-params:
  a: base
  b: base
jobs:
  show: { input: $(input), mapper: echo $(--pair), shuffle: lines }
";
    let sandbox = Sandbox::with(&[
        ("base.yaml", base),
        ("middle.yaml", "extends: base.yaml"),
        ("pair.yaml", pair),
        ("in", "x\n"),
    ]);
    sandbox.prints(
        "tabmill run pair.yaml in --b-loud --a-tag p --a-tag q --tag r",
        "--b-tag=written --a-tag=p --a-tag=q --b-loud\n",
    );
    let help = sandbox.run("tabmill run pair.yaml --help").success();
    help.stdout(contains("As --loud, for the a input alone."));
    sandbox.fails("tabmill run pair.yaml in --a-k 1", 2, &["unexpected argument '--a-k'"]);
    sandbox.fails("tabmill run pair.yaml in --a-input in", 2, &["unexpected argument"]);

    sandbox.write("pair.yaml", pair.replace("b: base", "b: bass"));
    sandbox.fails("tabmill run pair.yaml in", 2, &["pair.yaml:7", "did you mean `base`?"]);
    sandbox.write("pair.yaml", pair.replace("a: base", "a.b: base"));
    sandbox.fails("tabmill run pair.yaml in", 2, &["pair.yaml:6", "a name is a letter"]);
}
