//! `run` steps in pipeline files.

use super::shop;
use crate::sandbox::Sandbox;

const PARAMS: &str = "\
params:
  input: { type: path }
  k: { type: int, default: 1 }
  large: { type: flag }
jobs:
";

const BEST: &str = "  totals: { run: groupby $(input) --key customer --agg spent=sum:amount }
  named:
    run: join --left $(totals) --right customers.csv --on customer --select name,spent
  best: { run: topk $(named) --by spent -k $(k) }
  only:
    when: $(large) = true
    run: filter $(best) --where 'spent > 9'
";

fn with_jobs(jobs: &str) -> Sandbox {
    let sandbox = shop();
    sandbox.write("p.yaml", format!("{PARAMS}{jobs}"));
    sandbox
}

#[test]
fn a_file_runs_built_in_pipelines() {
    let sandbox = with_jobs(BEST);
    let both = "name\tspent\nAda\t30.5\nBo, Jr\t5.25\n";
    sandbox.prints_calmly("tabmill run p.yaml orders.csv -k 2", both);
    sandbox.prints("tabmill run p.yaml orders.csv -k 2 --large --to csv", "name,spent\nAda,30.5\n");
    // A path that the file writes out is relative to the file.
    sandbox.prints("mkdir away; cd away; tabmill run ../p.yaml ../orders.csv -k 2", both);
}

#[test]
fn a_file_is_a_step_of_a_chain_or_of_another_file() {
    let sandbox = with_jobs(BEST);
    let wanted = "name\nBo, Jr\n";
    sandbox.prints(
        "tabmill filter orders.csv --where 'amount < 9' --then p.yaml --then filter --select name",
        wanted,
    );
    let jobs = "  small: { run: filter $(input) --where 'amount < 9' }
  inner: { run: p.yaml $(small) }
  names: { run: filter $(inner) --select name }\n";
    sandbox.write("outer.yaml", format!("{PARAMS}{jobs}"));
    sandbox.prints("tabmill run outer.yaml orders.csv", wanted);
}

#[test]
fn steps_and_jobs_read_each_other() {
    let sandbox = with_jobs(
        "  upper: { input: $(input), mapper: tr a-z A-Z }
  words: { run: topwords $(upper) -k 1 }
  marked: { input: $(words), mapper: sed s/^/+/ }\n",
    );
    sandbox.prints("echo a b B > in; tabmill run p.yaml in", "+B\t2\n");
}

#[test]
fn a_value_stays_one_argument() {
    let sandbox = shop();
    sandbox.write(
        "p.yaml",
        "params: { input: { type: path }, test: { type: text } }
jobs:
  kept: { run: filter $(input) --where $(test) --select id }\n",
    );
    let run = "mv orders.csv 'my $(orders).csv'; tabmill run p.yaml my*.csv";
    sandbox.prints(&format!("{run} --test \"note = 'plain'\""), "id\n2\n");
}

#[test]
fn a_job_added_to_a_join_does_not_get_its_header() {
    let sandbox = shop();
    let job =
        "cut:\n    input:\n      - $(replicated)\n      - $(repartition)\n    mapper: cut -f1";
    for lets in ["", "let: { mine: echo n=1 }"] {
        sandbox.write("p.yaml", format!("extends: join\n{lets}\njobs:\n  {job}\n"));
        sandbox.prints(
            "tabmill run p.yaml --left orders.csv --right customers.csv --on customer | sort",
            "1\n2\n3\n5\n",
        );
    }
}

#[test]
fn a_wrong_step_is_named_with_its_line() {
    for (step, words) in [
        ("run: groupby $(input) --wher x", "--where"),
        ("run: groupby $(input) --then topk", "without --then"),
        ("run: groupby $(input) -j 2", "belong on the command line"),
        ("run: groupby $(later)", "names no parameter or job"),
        ("run: grupby $(input)", "did you mean `groupby`"),
        ("run: groupby $(input), mapper: cat", "takes only `when`"),
        ("run: p.yaml $(input)", "cycle"),
    ] {
        let sandbox = with_jobs(&format!("  a: {{ {step} }}\n"));
        let stderr = sandbox.fails("tabmill run p.yaml orders.csv", 2, &[]);
        let cause = stderr.lines().next().unwrap();
        assert!(cause.contains("p.yaml:6") && cause.contains(words), "{stderr}");
    }
}

#[test]
fn a_job_added_to_a_word_count_does_not_get_its_names() {
    let file = "extends: wordcount\njobs:\n  more: { input: $(counts), mapper: sed s/^/x/ }\n";
    let sandbox = Sandbox::with(&[("p.yaml", file), ("in", "a\n")]);
    sandbox.prints("tabmill run p.yaml in --to jsonl", "{\"1\":\"xa\",\"2\":\"1\"}\n");
}

#[test]
fn a_job_that_replaces_the_filter_is_never_passed_over() {
    let file = "extends: filter\njobs:\n  filter: { input: $(input), mapper: grep 3 }\n";
    let sandbox = Sandbox::with(&[("p.yaml", file), ("in", "1\n2\n3\n")]);
    sandbox.prints("tabmill run p.yaml in --limit 1", "3\n");
}

#[test]
fn a_pipeline_with_its_own_to_keeps_its_folder_in_tsv() {
    let sandbox = shop();
    sandbox.write("p.yaml", "extends: groupby\nparams:\n  to: { type: text, default: csv }\n");
    sandbox.prints(
        "tabmill run p.yaml customers.csv --key city -o out; cat out/p*",
        "Oslo\t2\nRome\t1\n",
    );
}
