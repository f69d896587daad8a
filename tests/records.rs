//! Formats, columns, conditions, and files as people save them.

use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

const SALES: &str =
    "region,amount,day\nnorth,5,2024-03-04\nZürich,1000,2024-03-05\nnorth,0.25,2024-03-06\n";
const SUM: &str = "tabmill run groupby sales.csv --key region --agg sum:amount";

/// A line in the combined format, one in the common format, and one that is cut off.
const LOG: &str = concat!(
    r#"10.0.0.1 - ann lee [04/Mar/2024:10:05:03 +0100] "GET /a b HTTP/1.1" 200 512"#,
    r#" "-" "say \"hi\"""#,
    "\n",
    r#"10.0.0.2 - - [04/Mar/2024:09:59:00 +0000] "-" 400 -"#,
    "\n",
    r#"10.0.0.1 - - [03/Mar/2024:23:00:00 -0200] "POST /c HTTP/1.0" 200 7 "http://x/" "cut of"#,
    "\n",
);

/// A few bytes of all the kinds that CSV or a result must quote or escape.
const AWKWARD_FIELD: &str = "[a,\"\\\\\t\r\n é]{0,3}";

/// CSV with the columns `x` and `y`, and every field in quotes.
fn as_csv(rows: &[(String, String)], ending: &str) -> String {
    let quoted = |field: &str| format!("\"{}\"", field.replace('"', "\"\""));
    let mut text = format!("x,y{ending}");
    for (x, y) in rows {
        text += &format!("{},{}{ending}", quoted(x), quoted(y));
    }
    text
}

/// The same table as Tabmill prints it.
fn as_result(rows: &[(String, String)]) -> String {
    let mut text = "x\ty\n".to_owned();
    for (x, y) in rows {
        text += &format!("{}\t{}\n", escaped(x), escaped(y));
    }
    text
}

fn escaped(field: &str) -> String {
    field.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r")
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn csv_keeps_every_field_or_names_multiline(
        rows in vec((AWKWARD_FIELD, AWKWARD_FIELD), 1..8),
        ending in prop::sample::select(&["\n", "\r\n", "\r"]),
        split_size in 5..60usize,
    ) {
        let sandbox = Sandbox::with(&[("in.csv", &as_csv(&rows, ending))]);
        let wanted = as_result(&rows);
        let filter = format!("tabmill run filter --split-size {split_size}");
        sandbox.prints(&format!("{filter} {NO_CAPABILITIES} in.csv"), &wanted);

        // The fields also survive being stored as parts, and being converted back.
        sandbox.stdout(&format!("{filter} in.csv -o kept"));
        sandbox.stdout("tabmill run filter kept --select x,y --to csv > back.csv");
        sandbox.prints("tabmill run filter back.csv", &wanted);

        // After four other files the probe does not see this one, so a split may end inside quotes.
        for number in 0..4 {
            sandbox.write(&format!("a{number}.csv"), "x,y\n");
        }
        let run = sandbox.run(&format!("{filter} a?.csv in.csv -j 1"));
        let output = run.get_output();
        let names_multiline = String::from_utf8_lossy(&output.stderr).contains("--multiline");
        prop_assert!(output.stdout == wanted.as_bytes() || names_multiline);
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let sandbox = Sandbox::new();
    let utf16 = format!("\u{feff}{SALES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{SALES}"),
        SALES.replace('\n', "\r\n\r\n"),
        SALES.replace('\n', "\r"),
        SALES.replace(',', ";").replace("05\n", "05\n;;\n"),
        SALES.replace(',', "\t"),
        format!("Sales, March\n\n{SALES}"),
        format!("\n\n\n\n\n\n\n\n\n\n\n\nReport,,\n,,\n{}", SALES.trim_end()),
        SALES.replace("region,amount", " REGION ,\"Amount\""),
        SALES.replace(",5,", ",+5,").replace("1000", "1e3").replace("0.25", " \"0.25 \" "),
    ];
    for saved in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        sandbox.write("sales.csv", saved);
        for call in
            [SUM, "tabmill run groupby sales.csv --key 1 --agg sum:2 --split-size 9 --reducers 2"]
        {
            sandbox.prints(&format!("{call} | tail -n +2"), "Zürich\t1000\nnorth\t5.25\n");
        }
    }
}

#[test]
fn each_file_must_have_the_same_names() {
    let sandbox = Sandbox::with(&[
        ("sales.csv", SALES),
        ("more.csv", "Title\nRegion,amount,day\nwest,1,\n"),
        ("none.csv", ""),
    ]);
    let all = "tabmill run groupby none.csv sales.csv more.csv --agg sum:amount";
    sandbox.prints(all, "sum_amount\n1006.25\n");
    sandbox.prints("tabmill run groupby none.csv --agg count,sum:amount", "0\t\n");
    sandbox.write("more.csv", "day,amount,region\n2024-03-08,4,west\n");
    sandbox.prints(all, "sum_amount\n1009.25\n");
    sandbox.write("more.csv", "west,4,2024-03-08\n");
    sandbox.fails(all, 1, &["more.csv, line 1", "header"]);
    sandbox.write("more.tsv", "west\t4\n");
    sandbox.fails("tabmill run filter sales.csv more.tsv", 1, &["differ in format"]);
}

#[test]
fn a_later_files_header_is_read_whole_whatever_columns_are_in_use() {
    let sandbox = Sandbox::with(&[
        ("0.tsv", ""),
        ("a.tsv", "city\tn\tnote\tday\nParis\t1\tx\tMon\n"),
        ("b.tsv", "city\tn\tnote\tday\nParis\t2\ty\tTue\n"),
        ("c.tsv", "Visits\tin May\n\ncity\tn\tnote\tday\nOslo\t4\tz\tTue\n"),
        ("other/cities.tsv", "city\nOslo\nParis\nRome\nBern\n"),
        ("other/d.tsv", "city\tn\tnote\tweek\nOslo\t8\tw\t19\n"),
    ]);
    // With one slot, all files share a task.
    for (call, wanted) in [
        ("groupby ?.tsv --key city", "city\tcount\nOslo\t1\nParis\t2\n"),
        ("groupby ?.tsv --agg sum:n", "sum_n\n7\n"),
        ("groupby ?.tsv --header --agg count", "count\n3\n"),
        ("distinct ?.tsv --header --key last", "day\nMon\nTue\n"),
        ("filter ?.tsv --where city=Oslo", "city\tn\tnote\tday\nOslo\t4\tz\tTue\n"),
    ] {
        sandbox.prints(&format!("tabmill run {call} -j 1"), wanted);
    }
    let join = "tabmill run join --left other/cities.tsv --right ?.tsv --on city --type semi -j 1";
    sandbox.prints(&format!("{join} | sort"), "Oslo\nParis\ncity\n");
    let differs = "tabmill run groupby a.tsv other/d.tsv --key city -j 1";
    sandbox.fails(differs, 1, &["d.tsv, line 1", "`note`, `week`", "`note`, `day`"]);
}

#[test]
fn a_title_is_no_header_though_it_names_the_column_in_use() {
    let sandbox = Sandbox::with(&[("in.tsv", "Sales\nregion\tsales\nnorth\t5\nsouth\t5\n")]);
    sandbox.prints("tabmill run groupby in.tsv --key sales", "sales\tcount\n5\t2\n");
}

#[test]
fn an_empty_input_has_any_column_by_name_or_by_number() {
    let sandbox = Sandbox::with(&[("none.csv", ""), ("blank.csv", "\n\n")]);
    for file in ["none.csv", "blank.csv"] {
        sandbox.prints(&format!("tabmill run groupby {file} --agg count,sum:n,sum:3"), "0\t\t\n");
    }
    sandbox.prints("mr-filter map --format csv --select n,3 < none.csv", "");
}

#[test]
fn conditions_compare_by_type() {
    let sandbox = Sandbox::with(&[(
        "in.tsv",
        "7\t2024-01-02\n007\t1700000000\n70\t\n\tNULL\n8\t2024-01-01 23:00 -02:00\n",
    )]);
    for (conditions, wanted) in [
        ("'1 = 7'", "7"),
        ("'1:num = 7'", "7,007"),
        ("1!=7", "007,70,,8"),
        ("'1 <= 8' --where '1 ~ ^[78]'", "7,8"),
        ("'1:text > 7'", "70,8"),
        ("'2 = \"\"'", "70,"),
        ("'2:day = 2024-01-02'", "7,8"),
        ("'last:time < 2024-01-02'", "007"),
    ] {
        let script = format!(
            "tabmill run filter in.tsv --null NULL --select 1 --where {conditions} | paste -sd,"
        );
        sandbox.prints(&script, format!("{wanted}\n"));
    }
    sandbox.fails("tabmill run filter in.tsv --where '1:num = x'", 1, &["`x`", "not a number"]);
    sandbox.fails("tabmill run filter in.tsv --where '1 > 1,000'", 1, &["--decimal-comma"]);
    sandbox.fails("tabmill run filter in.tsv --where '2 > 03/04/2024'", 1, &["--time-format"]);
    for wrong in ["1 is 7", "1 => 7", "1 >"] {
        sandbox.fails(&format!("tabmill run filter in.tsv --where '{wrong}'"), 2, &["condition"]);
    }
    sandbox.fails("tabmill run filter in.tsv --where '1 > 5 AND 2 = x'", 2, &["`x`", "'x'"]);
}

#[test]
fn logs_are_read_as_far_as_needed() {
    let sandbox = Sandbox::with(&[("a.log", LOG)]);
    let run = "tabmill run filter a.log --format access-log";
    sandbox.prints(run, LOG);
    let wanted = "ann lee\t/a b\t2024-03-04T09:00:00Z\t512\n-\t\t2024-03-04T09:00:00Z\t-\n";
    sandbox.prints(
        &format!("{run} --select user,path,time:hour,bytes --where 'time >= 2024-03-04 02:00'"),
        wanted,
    );
    sandbox.fails(&format!("{run} --select agent"), 1, &["a.log, line 3", "agent"]);
    sandbox.prints(&format!("{run} --select agent --max-bad 1"), "say \\\"hi\\\"\n\n");
    sandbox.prints(
        &format!("{run} -o kept && tabmill run groupby kept --agg sum:bytes,min:time"),
        "519\t2024-03-04T01:00:00Z\n",
    );
}

#[test]
fn a_log_may_have_a_format_of_its_own() {
    let map = "mr-filter map --log-format '<$status|${request_time}>' --select request_time";
    Sandbox::new().prints(&format!("echo '<404|0.5>' | {map}"), "0.5\n");
}

#[test]
fn json_paths_lead_to_values() {
    let text = b"{\"a\":{\"b\":[1,2.50]},\"a.b\":\"x\\ty\",\"c\":\"caf\xe9\"}\n\n{\"c\":null}\n";
    let sandbox = Sandbox::new();
    sandbox.write("in.jsonl", text);
    sandbox.prints(
        "tabmill run filter in.jsonl --select 'a.b.1,\"a.b\",c'",
        b"2.50\tx\\ty\tcaf\xe9\n\t\t\n",
    );
    sandbox.prints(
        "tabmill run groupby in.jsonl --agg sum:a.b.0 --to jsonl",
        "{\"sum_a.b.0\":\"1\"}\n",
    );
    sandbox.fails("tabmill run filter in.jsonl --select d", 1, &["`d`", "`a`, `a.b`, `c`"]);
}

#[test]
fn a_line_that_is_not_json_is_a_bad_row_whatever_columns_are_in_use() {
    let sandbox = Sandbox::new();
    for line in [r#"{"a":1abc}"#, r#"{"a":2"#, r#"{"a":"\q"}"#, "{\"a\":\"\t\"}", r#"{"a":01}"#] {
        sandbox.write("in.jsonl", format!("{{\"a\":NaN,\"b\":2}}\n{line}\n"));
        for flags in ["--select a", "--select b", ""] {
            let run = format!("tabmill run filter in.jsonl {flags}");
            sandbox.fails(&run, 1, &["in.jsonl, line 2", "not JSON"]);
        }
        sandbox.prints("tabmill run filter in.jsonl --select a,b --max-bad 1", "NaN\t2\n");
    }
}

#[test]
fn a_users_backslash_stays_and_ours_is_undone() {
    let sandbox = Sandbox::with(&[("in.tsv", "C:\\temp\n"), ("in.csv", "p\nC:\\temp\n")]);
    sandbox
        .prints("tabmill run distinct in.tsv -o a && tabmill run filter a --to csv", "C:\\temp\n");
    sandbox.prints("tabmill run distinct in.csv -o b && cat b/part-*", "C:\\\\temp\n");
    sandbox.prints("tabmill run filter b --where 'p = C:\\temp' --to csv", "p\nC:\\temp\n");
    sandbox.fails("tabmill run filter b in.tsv", 1, &["its own columns"]);
}

#[test]
fn mistakes_name_their_cause() {
    let sandbox = Sandbox::with(&[
        ("sales.csv", SALES),
        ("sales.txt", SALES),
        ("in.tsv", "n\twhen\n1,234\t03/04/2024\n"),
    ]);
    for (call, words) in [
        ("filter sales.csv --select city", &["`city`", "`region`, `amount`, `day`"][..]),
        ("filter sales.txt --select region", &["--format csv"]),
        ("filter sales.txt --select 2", &["line 1", "--format csv"]),
        ("groupby in.tsv --agg sum:1", &["line 1", "--header"]),
        ("groupby in.tsv --agg sum:n", &["line 2", "--decimal-comma"]),
        ("distinct in.tsv --key when:day", &["line 2", "--time-format"]),
    ] {
        sandbox.fails(&format!("tabmill run {call} -o out"), 1, words);
    }
}

#[test]
fn the_flag_that_a_message_names_settles_the_matter() {
    let sandbox = Sandbox::with(&[("in.tsv", "n\twhen\n1,234\t03/04/2024\n")]);
    sandbox.write("years.csv", "Sales\ncity;2024\nOslo, Norway;1,5\n");
    sandbox.fails("tabmill run groupby years.csv --agg sum:2024", 1, &[r#"'"2024"'"#]);
    sandbox.prints("tabmill run groupby years.csv --agg sum:2 --decimal-comma", "sum_2024\n1.5\n");
    let spelling = "--decimal-comma --time-format %d/%m/%Y";
    sandbox.prints(
        &format!("tabmill run groupby in.tsv --key when:day --agg sum:n {spelling}"),
        "when\tsum_n\n2024-04-03T00:00:00Z\t1.234\n",
    );
}

#[test]
fn csv_that_lacks_a_quote_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("sales.csv", format!("{SALES}south,1,000,2024-03-07\n"));
    sandbox.fails(SUM, 1, &["line 5", "4 fields"]);
    sandbox.write("sales.csv", format!("{SALES}\"south,1,2024-03-07\n"));
    sandbox.fails(&format!("{SUM} --max-bad 9"), 1, &["line 5", "not closed"]);
    sandbox.write("sales.csv", format!("\"{SALES}"));
    sandbox.fails("tabmill run filter sales.csv", 1, &["line 1", "not closed"]);
}

#[test]
fn bad_rows_are_counted_over_all_tasks() {
    let good = "a\t1\n".repeat(100);
    let sandbox = Sandbox::with(&[("in.tsv", &format!("{good}short\n{good}b\tx\x1b\n{good}"))]);
    let run = "tabmill run groupby in.tsv --key 1 --agg count,sum:2 --split-size 300 -j 1";
    sandbox.fails(&format!("{run} -o out"), 1, &["in.tsv, line 101", "--max-bad"]);
    sandbox.fails(
        &format!("{run} --max-bad 1 -o out"),
        1,
        &["2 rows are bad", r"line 202, column 2: `x\u{1b}`"],
    );
    sandbox
        .run(&format!("{run} --max-bad 2"))
        .success()
        .stdout("a\t300\t300\n")
        .stderr(contains("bad-rows=2"));
}

#[test]
fn a_large_file_whose_fields_hold_line_breaks_is_cut_between_its_rows() {
    // The lines inside a field look like rows, and would count as such after a wrong cut.
    let row = |n| format!("{n},\"a \"\"{n}\"\"\r\n{n},b\n{n},\"\"c\"\"\n{n},{:080}\"\r\n", 0);
    let table = format!("n,text\r\n{}", String::from_iter((1..=50_000).map(row)));
    let sandbox = Sandbox::with(&[("in.csv", &table)]);
    let sum = "tabmill run groupby in.csv -j 2 --agg count,sum:n";
    sandbox.prints(&format!("{sum} 2> said"), "count\tsum_n\n50000\t1250025000\n");
    sandbox.stdout("! grep warning said");

    let whole = sandbox.stdout("tabmill run filter in.csv -j 2 --multiline");
    sandbox.prints("tabmill run filter in.csv -j 2", &whole);
    for (flags, parts) in [("", "2\n"), ("--multiline", "1\n"), (NO_CAPABILITIES, "1\n")] {
        let filter = format!("rm -rf out; tabmill run filter in.csv -j 2 -o out {flags}");
        sandbox.prints(&format!("{filter} && ls out | grep -c part"), parts);
    }

    sandbox.write("in.csv", format!("{table}x,y\r\n"));
    sandbox.fails(sum, 1, &["in.csv, line 200002"]);
}

#[test]
fn the_first_bad_line_is_the_one_that_is_reported() {
    let sandbox = Sandbox::new();
    let sum = "tabmill run groupby in.jsonl --agg sum:n";
    for (second, third) in [(r#"{"n":"x"}"#, r#"{"n":"#), (r#"{"n":"#, r#"{"n":"x"}"#)] {
        sandbox.write("in.jsonl", format!("{{\"n\":1}}\n{second}\n{third}\n{{\"n\":2}}\n"));
        sandbox.fails(sum, 1, &["in.jsonl, line 2"]);
        sandbox.prints(&format!("{sum} --max-bad 2"), "3\n");
    }
}

#[test]
fn a_csv_field_that_no_flag_names_is_still_checked() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b,c\nx,\"1\"\"\",\"\"\"2\"\n\"y\",3,\"4\"\"\"\n")]);
    sandbox.prints("tabmill run groupby in.csv --key a", "a\tcount\nx\t1\ny\t1\n");
    sandbox.prints("tabmill run groupby in.csv --key b", "b\tcount\n1\"\t1\n3\t1\n");
    sandbox.prints("tabmill run groupby in.csv --key a --where 'c = 4\"'", "a\tcount\ny\t1\n");
    sandbox.write("in.csv", "a,b\nx,\"1\"\"\"\ny,\"2\"\"\"z\n");
    sandbox.fails("tabmill run groupby in.csv --key a", 1, &["line 3", "closing quote"]);
}
