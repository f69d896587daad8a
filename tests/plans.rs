//! The `plan` role of each pattern, and the one description of a table.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

const SALES: &str = "city;day;amount\nOslo;2024-03-04;1,5\n";

/// The values that a plan prints under one name.
fn values(sandbox: &Sandbox, plan: &str, name: &str) -> Vec<String> {
    let printed = sandbox.stdout(plan);
    let prefix = format!("{name}=");
    let values = printed.lines().filter_map(|line| line.strip_prefix(prefix.as_bytes()));
    values.map(|value| value.to_str_lossy().into_owned()).collect()
}

#[test]
fn each_pattern_describes_its_own_result() {
    let sandbox = Sandbox::with(&[("sales.csv", SALES)]);
    for (call, names, order) in [
        ("mr-filter plan --select day,city", "day,city", None),
        ("mr-distinct plan --key day:month:desc", "day", Some("1:time:desc")),
        ("mr-distinct plan", "city,day,amount", Some("line")),
        ("mr-groupby plan --key city --agg count,sum:amount", "city,count,sum_amount", Some("1")),
        ("mr-sort plan --by city", "city,day,amount", None),
        ("mr-topk plan --by amount -k 1", "city,day,amount", None),
        ("mr-quantile plan --by amount", "amount", None),
        ("mr-quantile plan --by amount --at 0.9", "q,amount", None),
        ("mr-frequent plan --key city", "city,count", None),
        ("mr-frequent plan", "city,day,amount,count", None),
        ("mr-table probe --key city --first n --then share", "n,city,share", None),
        ("mr-table probe --key city --first n --sorted", "n,city", Some("2")),
    ] {
        let lines = values(&sandbox, &format!("{call} sales.csv"), "columns");
        let stored = |name| lines.iter().find_map(|line| line.strip_prefix(name));
        assert_eq!(stored("names="), Some(names), "{call}");
        assert_eq!(stored("order="), order, "{call}");
    }
    assert_eq!(values(&sandbox, "mr-bloom plan sales.csv", "columns"), ["tabmill-columns=1"]);
}

#[test]
fn a_plan_refuses_a_missing_column_and_a_wrong_flag() {
    let sandbox = Sandbox::with(&[("sales.csv", SALES)]);
    sandbox.fails("mr-groupby plan sales.csv --agg sum:price", 1, &["price", "`amount`"]);
    sandbox.fails("tabmill run quantile sales.csv --at 2", 2, &["from 0 to 1"]);
    sandbox.fails("tabmill run sort sales.csv --range 9..1", 2, &["the lower first"]);
    sandbox.fails("tabmill run topk sales.csv --by city,day", 1, &["one column"]);
    sandbox.fails("mr-join plan --left sales.csv --right sales.csv --on 1", 1, &["listing"]);
    sandbox.fails("tabmill run filter sales.csv --keys absent", 2, &["absent"]);
}

#[test]
fn the_flags_of_a_plan_alone_read_the_table() {
    let sandbox = Sandbox::with(&[("sales.csv", &format!("{SALES}Oslo;2024-03-05;NA\n"))]);
    let plan = "mr-groupby plan sales.csv --null NA --decimal-comma --agg sum:amount";
    let flags = format!("'{}'", values(&sandbox, plan, "flags").join("' '"));
    let role = |role| format!("mr-groupby {role} {flags} --agg sum:amount");
    sandbox.prints(&format!("{} < sales.csv | sort | {}", role("map"), role("reduce")), "1.5\n");
}

#[test]
fn a_line_break_in_a_flag_cannot_add_to_a_plan() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\n1,\"x\nflags=--no-header\"\n2,y\n")]);
    let call = "tabmill run groupby in.csv --agg count:b --null $'x\\nflags=--no-header'";
    sandbox.prints(call, "count_b\n1\n");
}

#[test]
fn every_flag_over_records_comes_for_each_side() {
    let sandbox = Sandbox::new();
    let help = sandbox.stdout("tabmill run join --help");
    let yaml = sandbox.stdout("tabmill show records");
    let names = yaml.lines().filter_map(|line| line.strip_prefix(b"  \"")?.strip_suffix(b"\":"));
    let names: Vec<_> = names.filter(|name| name != b"max-bad").collect();
    assert!(names.len() > 10);
    for name in names {
        for side in ["left", "right"] {
            assert!(help.contains_str(format!("--{side}-{}", name.as_bstr())), "{help}");
        }
    }
}

#[test]
fn a_selected_column_can_be_named() {
    let sandbox = Sandbox::with(&[
        ("in.csv", "a,b,a=b\n1,02,3\n"),
        ("in.jsonl", "{\"a\":{\"b\":1},\"c=d\":2}\n"),
        ("in.tsv", "x\ty\n"),
        ("empty.csv", ""),
    ]);
    for (call, wanted) in [
        ("in.csv --select 'n=b:num, first = 1,a'", "n\tfirst\ta\n2\t1\t1\n"),
        ("in.csv --select 'a=b,c=\"a=b\"'", "a=b\tc\n3\t3\n"),
        ("in.jsonl --select n=a.b,c=d --to jsonl", "{\"n\":\"1\",\"c=d\":\"2\"}\n"),
        ("in.tsv --select n=2", "y\n"),
        ("in.tsv --select n=2 -o named; tabmill run filter named --select n", "y\n"),
        ("empty.csv --select n=b -o none; tabmill run filter none --select n", ""),
    ] {
        sandbox.prints(&format!("tabmill run filter {call}"), wanted);
    }
    sandbox.fails("tabmill run filter in.csv --select n=c", 1, &["no column `c`"]);
    sandbox.fails("tabmill run filter in.csv --select n=", 1, &["--select n="]);
}
