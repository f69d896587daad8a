//! Small pipeline files that stand for huge ones. Each must be refused within little memory.

use crate::sandbox::Sandbox;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, flags: &str, words: &[&str]) {
    let script = format!("ulimit -v 500000 -t 20; tabmill run job.yaml {flags}");
    sandbox.fails(&script, 2, words);
}

fn with_pipeline(yaml: &str) -> Sandbox {
    Sandbox::with(&[("job.yaml", yaml), ("in.txt", "a\n")])
}

/// A list of this many copies of an item.
fn list(item: &str, copies: usize) -> String {
    format!("[{}]", vec![item; copies].join(","))
}

/// A line for each number up to `count`.
fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn aliases_of_anything_large() {
    let long = "0".repeat(30_000);
    for anchored in [
        list("1", 15_000),
        list("[]", 10_000),
        format!("x{long}"),
        format!("0.{long}1"),
        format!("!x{long} a"),
        format!("!!float \"0.{}1\"", "00000\\\n  ".repeat(3_000)),
    ] {
        let yaml = format!("about: &a {anchored}\nextends: {}", list("*a", 10_000));
        assert_refused(&with_pipeline(&yaml), "", &["job.yaml", "limit of 4 MiB"]);
    }
}

#[test]
fn aliases_of_aliases() {
    let levels = numbered(30, |n| format!("a{}: &a{0} {}", n + 1, list(&format!("*a{n}"), 9)));
    for yaml in [format!("a0: &a0 x\n{levels}"), "a: &a [*a]".to_owned()] {
        assert_refused(&with_pipeline(&yaml), "", &["job.yaml", "limit"]);
    }
}

#[test]
fn a_long_prefix_for_tags() {
    let yaml = format!("%TAG ! {}\n---\n{}", "x".repeat(30_000), list("!a 1", 6_000));
    assert_refused(&with_pipeline(&yaml), "", &["job.yaml", "%TAG"]);
}

#[test]
fn keys_that_every_job_repeats() {
    let jobs = numbered(800, |n| format!("  j{n}: {{ input: in.txt, mapper: cat }}"));
    let yaml = format!("every-job: {{ env: {{ A: {} }} }}\njobs:\n{jobs}", "x".repeat(30_000));
    assert_refused(&with_pipeline(&yaml), "", &["job.yaml:1", "limit of 4 MiB"]);
}

#[test]
fn all_the_flags_of_a_file_many_times() {
    let params = numbered(1_000, |n| format!("  p{n}: {{ type: flag }}"));
    let mapper = "$(--job) ".repeat(4_000);
    let yaml = format!("params:\n{params}jobs:\n  a:\n    input: in.txt\n    mapper: {mapper}");
    assert_refused(&with_pipeline(&yaml), "", &["jobs.a.mapper", "limit of 4 MiB"]);
}

#[test]
fn names_that_multiply() {
    let pipeline = |default: &str, input: &str, mapper: &str| {
        with_pipeline(&format!(
            "params:\n  a: {{ type: text, repeats: true, default: {default} }}\n\
             jobs:\n  only:\n    input: {input}\n    mapper: echo {mapper}"
        ))
    };
    let product = "$(a)".repeat(60);
    let words = ["job.yaml", "limit of 16 MiB"];
    assert_refused(&pipeline("x", "in.txt", &product), "-a 1 -a 2", &words);
    assert_refused(&pipeline("x", &product, ""), "-a 1 -a 2", &words);
    for repeated in ["$(a)", "$(a) ", "$(--a) "] {
        assert_refused(
            &pipeline(&"x".repeat(30_000), "in.txt", &repeated.repeat(4_000)),
            "",
            &words,
        );
    }
}

#[test]
fn files_that_extend_each_other_under_many_paths() {
    let sandbox = with_pipeline("extends: f0");
    sandbox.stdout("mkdir a b c; echo {} > f14");
    for level in 0..14 {
        let next = level + 1;
        let yaml = format!("extends: [a/../f{next}, b/../f{next}, c/../f{next}]");
        sandbox.write(&format!("f{level}"), yaml);
    }
    assert_refused(&sandbox, "", &["extends", "limit of 256"]);
}

#[test]
fn copies_of_copied_parameters() {
    let sandbox = with_pipeline("extends: f12");
    sandbox.write("f0", "params: { p: { type: flag } }");
    for level in 0..12 {
        let prefixes = numbered(9, |n| format!("  p{n}: f{level}"));
        let yaml = format!("extends: f{level}\nprefixed-params:\n{prefixes}");
        sandbox.write(&format!("f{}", level + 1), yaml);
    }
    assert_refused(&sandbox, "", &["prefixed-params", "limit of 1000"]);
}

#[test]
fn a_few_aliases_are_welcome() {
    let yaml = "
jobs:
  one: { input: in.txt, mapper: &twice sed p, env: &env { N: 1.10 } }
  two: { input: $(one), mapper: *twice, env: *env }
";
    with_pipeline(yaml).prints("tabmill run job.yaml", "a\t\n".repeat(4));
}
