//! The conditions of `when`, `until` and `fail-if`, in a run and in a script.

use crate::sandbox::Sandbox;

/// A pipeline that prints `yes` if the condition holds. `$(count.n)` is 3, and `$(k)` is not given.
fn with_condition(condition: &str) -> Sandbox {
    let yaml = format!(
        "
params:
  text: {{ type: text, default: salt and pepper }}
  tolerance: {{ type: text, default: 2.5 }}
  mode: {{ type: text, default: or }}
  k: {{ type: int }}
every-job: {{ shuffle: lines }}
jobs:
  count:
    input: in.txt
    mapper: sh -c 'echo reporter:counter:T,n,3 >&2; echo reporter:counter:T,a or b,1 >&2; echo no'
  then:
    input: in.txt
    mapper: echo yes
    when: {}
",
        serde_json::json!(condition)
    );
    Sandbox::with(&[("job.yaml", &yaml), ("in.txt", "x\n")])
}

#[track_caller]
fn assert_holds(condition: &str, holds: bool) {
    let both = "tabmill run job.yaml -q; tabmill explain job.yaml --as pipe | sh 2> /dev/null";
    let printed = with_condition(condition).stdout(both);
    assert_eq!(printed, if holds { "yes\nyes\n" } else { "no\nno\n" }, "{condition}");
}

#[test]
fn numbers_and_texts_are_compared() {
    for (condition, holds) in [
        ("$(count.n) > $(tolerance)", true),
        ("$(count.n) <= 2.999", false),
        ("$(count.n) = 3.0", true),
        ("$(count.n) != 03", false),
        ("$(count.n) > -1e-6 and $(count.n) < 1e1", true),
        ("$(count.n) = 3 and 9007199254740993 > 9007199254740992", true),
        ("$(tolerance) = 2.50", false),
        ("$(text) = 'salt and pepper'", true),
        ("$(mode) = or", true),
        ("$(mode) = and OR $(count.a or b) = 1", true),
        ("$(mode) $(count.n) = or 3", true),
        ("$(k) = ", true),
        ("$(count.n) = 3 and $(k) != \"\" and $(k) > 1", false),
    ] {
        assert_holds(condition, holds);
    }
}

#[test]
fn and_binds_more_tightly_than_or() {
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..20 {
        let mut alternatives = Vec::new();
        for _ in 0..random.usize(1..4) {
            alternatives.push(Vec::from_iter((0..random.usize(1..4)).map(|_| random.u8(1..5))));
        }
        let holds = alternatives.iter().any(|all| all.iter().all(|&bound| 3 > bound));
        let text_of = |all: &Vec<u8>| {
            Vec::from_iter(all.iter().map(|bound| format!("$(count.n) > {bound}"))).join(" and ")
        };
        assert_holds(&Vec::from_iter(alternatives.iter().map(text_of)).join(" or "), holds);
    }
}

#[test]
fn what_the_language_lacks_is_refused() {
    for (condition, words) in [
        ("$(mode) = a or b", "whole comparison"),
        ("$(text) = salt and pepper", "quote the text"),
        ("$(count.n) = 0 or $(count.n)>=3", "whole comparison"),
        ("$(count.n) = 0 or", "whole comparison"),
        ("$(count.n) == 0", "spaces around one of"),
        ("$(mode) = a || $(mode) = b", "no `||`"),
        ("$(mode) = a && b", "no `&&`"),
        ("0 < $(count.n) < 5", "one operator"),
        ("not $(mode) = a", "no `not`"),
        ("($(mode) = a or $(mode) = b) and $(k) = 1", "no parentheses"),
        ("$(k) + 1 = 3", "no arithmetic"),
        ("$(count.n)%2 = 0", "`N%2` never is"),
        ("$(count.n) = 0 unless late", "never is"),
        ("not($(mode) = a)", "no `not`"),
        ("$(mode) not = a", "no `not`"),
        ("($(mode)) = a", "no parentheses"),
        ("$(mode) = a or($(mode)=b)", "whole comparison"),
        ("$(mode) != a &&$(k)=3", "no `&&`"),
        ("$(k)%2 = 0", "never is"),
        ("$(k) = 1 + 2", "never is"),
        ("mode != quick", "write `$(mode)`"),
        ("${count.n} = 3", "write `$(count.n)`"),
        ("$(tolerance) < nan", "compares numbers"),
    ] {
        with_condition(condition).fails("tabmill run job.yaml", 2, &["job.yaml:15", words]);
    }
}

#[test]
fn a_counter_in_another_spelling_gets_a_warning() {
    let mapper = "mapper: sh -c 'cat; echo reporter:counter:T,bad-lines,4 >&2'";
    let with_test = |name| format!("{mapper}\nfail-if: {{ $(this.{name}) > 0: too many }}");
    let run = "tabmill run job.yaml in.txt";
    Sandbox::with_job(&with_test("bad_lines"), "a\tb\n")
        .warns(run, &["`bad_lines`", "`bad-lines`"]);
    Sandbox::with_job(&with_test("T.bad-lines"), "a\tb\n")
        .warns(run, &["did you mean `bad-lines`"]);
    Sandbox::with_job(&with_test("disasters"), "a\tb\n").prints_calmly(run, "a\tb\n");
}

#[test]
fn a_script_fails_on_a_counter_with_a_fraction() {
    let keys = "mapper: sh -c 'echo reporter:counter:T,error,0.5 >&2'
                repeat: { until: $(this.error) < 0.1, limit: 3 }";
    let script = "tabmill explain job.yaml in.txt --as pipe | sh";
    Sandbox::with_job(keys, "a\n").fails(script, 1, &["no whole number"]);
}

#[test]
fn a_malformed_counter_fails_a_pipeline_that_reads_it() {
    for report in ["T,error,0.25", "T,error, 1", "error,1", "T,error,1e3", "T,error"] {
        let mapper = format!("mapper: sh -c 'cat; echo \"reporter:counter:{report}\" >&2'");
        let run = "tabmill run job.yaml in.txt -o out";
        Sandbox::with_job(&mapper, "a\n").warns(run, &["Hadoop drops", report]);
        let keys = format!("{mapper}\nrepeat: {{ until: $(this.error) < 1, limit: 3 }}");
        Sandbox::with_job(&keys, "a\n").fails(run, 1, &["the counter `error`", report]);
    }
}
