//! What a wrong call prints: the cause first, and the corrected command last.

use bstr::ByteSlice;

use super::{JOIN, shop};
use crate::sandbox::Sandbox;

#[test]
fn a_wrong_name_in_the_last_step_fails_before_any_job() {
    let sandbox = shop();
    let chain = "--then groupby --key city --agg spent=sum:amount --then topk --by price";
    let stderr = sandbox.fails(&format!("tabmill {JOIN} {chain} --keep jobs"), 2, &["`topk`"]);
    let cause = stderr.lines().next().unwrap();
    assert!(cause.contains("`price`") && cause.contains("`city`, `spent`"), "{stderr}");
    assert!(!sandbox.path("jobs/join").exists());
}

#[test]
fn the_first_line_is_the_cause() {
    let sandbox = shop();
    for (call, cause) in [
        ("groupby orders.csv --agg sum:note", "orders.csv, line 2, column note"),
        (
            "groupby orders.csv --key note --agg max:note:num --then topk --by 2",
            "orders.csv, line 2",
        ),
        ("filter orders.csv --then groupby --agg sum:note", "the result of `filter`"),
        (&format!("{JOIN} --right-where 'name > 1'"), "customers.csv, line 2"),
        ("distinct orders.csv --key id --then filter --select 2", "the step before gives only 1"),
        ("groupby orders.csv --then topk --by count --format csv", "before the first --then"),
        ("streaming -input orders.csv -output out -mapper 'ls absent'", "absent"),
    ] {
        let assert = sandbox.run(&format!("tabmill {call}")).failure();
        let stderr = assert.get_output().stderr.to_str_lossy().into_owned();
        let first = stderr.lines().find(|line| !line.starts_with("join: ")).unwrap();
        assert!(first.contains(cause), "{call}: {stderr}");
    }
}

#[test]
fn the_corrected_command_works() {
    let sandbox = shop();
    sandbox.stdout("cp $REPO/pipelines/examples/access.log .");
    for (wrong, right) in [
        ("grupby orders.csv", "groupby orders.csv"),
        ("groupby order.csv", "groupby orders.csv"),
        ("groupby orders.csv --to tabel", "groupby orders.csv --to table"),
        ("filter orders.csv --selct id", "filter orders.csv --select id"),
        ("groupby orders.csv --kye id", "groupby orders.csv --key id"),
        ("groupby orders.csv then topk --by count", "groupby orders.csv --then topk --by count"),
        ("filter orders.csv --then grupby", "filter orders.csv --then groupby"),
        ("groupby orders.csv --agg sum:amuont", "groupby orders.csv --agg sum:amount"),
        ("filter orders.csv --where 'amuont > 1'", "filter orders.csv --where 'amount > 1'"),
        (
            "groupby access.log --key path --then topk --by count",
            "groupby access.log --key path --format access-log --then topk --by count",
        ),
        (
            "join --left orders.csv --right access.log --on id=status",
            "join --left orders.csv --right-format access-log --right access.log --on id=status",
        ),
    ] {
        let assert = sandbox.run(&format!("tabmill {wrong}")).failure();
        let stderr = assert.get_output().stderr.to_str_lossy().into_owned();
        assert_eq!(stderr.lines().last().unwrap(), format!("Try: tabmill {right}"));
        sandbox.stdout(&format!("tabmill {right}"));
    }
}

#[test]
fn a_doubtful_correction_is_not_offered() {
    let sandbox = Sandbox::with(&[("day-1.csv", "a,b\n1,2\n")]);
    for call in ["filter day-2.csv", "filter day-1.csv --select zebra", "sort day-1.csv --limit 2"]
    {
        let assert = sandbox.run(&format!("tabmill {call}")).failure();
        assert!(!assert.get_output().stderr.contains_str("Try:"), "{call}");
    }
}

#[test]
fn help_leads_with_examples_and_the_own_flags() {
    let sandbox = Sandbox::new();
    for name in sandbox.stdout("tabmill list | cut -d ' ' -f 1").to_str().unwrap().lines() {
        let help = sandbox.stdout(&format!("tabmill {name} --help"));
        assert!(help.find("Examples:").unwrap() < help.find("Usage:").unwrap(), "{name}");
    }
    let help = sandbox.stdout("tabmill groupby --help");
    let places = ["--agg <", "Reading the input:", "--delimiter <"].map(|text| help.find(text));
    assert!(places[0].is_some() && places.is_sorted(), "{help}");
}
