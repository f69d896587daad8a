//! JSON documents, logfmt, W3C logs, syslog and lines by pattern, and JSON as a result.

use crate::sandbox::Sandbox;

/// The same three events in each format, with the flags that read them.
const EVENTS: [(&str, &str); 5] = [
    (
        "[{\"time\": \"2024-03-04T10:15:00Z\", \"host\": \"a\", \"pid\": 1},\n {\n  \"host\": \"b\",\n  \
         \"time\": \"2024-03-04T10:45:00Z\"\n }, {\"pid\": 4, \"host\": \"a\", \"time\": 1709550000}]",
        "--format json",
    ),
    (
        "time=2024-03-04T10:15:00Z host=a pid=1\nhost=b time=\"2024-03-04 10:45\" msg=\"pid=9\"\n\
         pid=4 host=a time=2024-03-04T12:00:00+01:00\n",
        "--format logfmt",
    ),
    (
        "Mar  4 10:15:00 a cron[1]: x\nMar  4 10:45:00 b kernel: y\nMar  4 11:00:00 a cron[4]: z\n",
        "--format syslog --year 2024",
    ),
    (
        "a/1 2024-03-04 10:15\r\nb 2024-03-04 10:45\r\na/4 2024-03-04 11:00\r\n",
        r"--pattern '^(?P<host>\w)(/(?P<pid>\d+))? (?P<time>.*)$'",
    ),
    (
        "#Version: 1.0\n#Fields: time host pid\n2024-03-04T10:15Z a 1\n2024-03-04T10:45Z b -\n\
         #Fields: time host pid\n2024-03-04T11:00Z a 4\n",
        "--format w3c",
    ),
];

#[test]
fn each_format_gives_the_same_groups_in_splits_in_a_pipe_and_from_a_folder() {
    let group = "--key time:hour,host --agg count,sum:pid";
    let wanted = "2024-03-04T10:00:00Z\ta\t1\t1\n2024-03-04T10:00:00Z\tb\t1\t\n2024-03-04T11:00:00Z\ta\t1\t4\n";
    for (text, flags) in EVENTS {
        let sandbox = Sandbox::with(&[("in", text)]);
        for call in [
            format!("tabmill run groupby in {flags} {group} --split-size 20 --reducers 2"),
            format!(
                "mr-groupby map {flags} {group} < in | sort | mr-groupby reduce {flags} {group}"
            ),
            format!(
                "tabmill run sort in {flags} --by host -o kept && tabmill run groupby kept {group}"
            ),
        ] {
            sandbox.prints_calmly(&format!("{call} | grep -v ^time"), wanted);
        }
    }
}

#[test]
fn a_whole_row_stays_a_line_of_its_format_until_it_is_converted() {
    let sandbox = Sandbox::new();
    for (text, flags, printed, as_json) in [
        ("[\n {\"a b\": [1, 2]}\n]", "--format json", "{\"a b\":[1,2]}\n", "{\"a b\":[1,2]}\n"),
        (
            "a=\"x\\ty\" b a=2\n",
            "--format logfmt",
            "a=\"x\\ty\" b a=2\n",
            "{\"a\":\"x\\ty\",\"b\":\"true\",\"a_3\":\"2\"}\n",
        ),
        ("1 \\x\n", "--pattern '(?P<n>.) (?P<m>.*)'", "1 \\x\n", "{\"n\":\"1\",\"m\":\"\\\\x\"}\n"),
        (
            "#Fields: a b\n\"x y\" -\n",
            "--format w3c",
            "a\tb\nx y\t-\n",
            "{\"a\":\"x y\",\"b\":\"-\"}\n",
        ),
    ] {
        sandbox.write("in", text);
        sandbox.prints_calmly(&format!("tabmill run filter in {flags}"), printed);
        sandbox.prints_calmly(&format!("tabmill run filter in {flags} --to jsonl"), as_json);
    }
}

#[test]
fn a_line_that_does_not_fit_is_a_bad_row() {
    let sandbox = Sandbox::new();
    for (good, flags) in [
        ("a=1", "--format logfmt"),
        ("Mar  4 10:00:00 h k: a", "--format syslog"),
        ("7", r"--pattern '^(?P<n>\d)'"),
    ] {
        sandbox.write("in", format!("{good}\nlog rotated\n{good}\n"));
        sandbox.fails(
            &format!("tabmill run groupby in {flags}"),
            1,
            &["in, line 2", "log rotated"],
        );
        sandbox.prints(&format!("tabmill run groupby in {flags} --max-bad 1"), "2\n");
    }
}

#[test]
fn a_junk_line_of_an_access_log_is_a_bad_row_if_its_columns_are_printed() {
    let sandbox = Sandbox::with(&[("in", "404 /b\nrotated\n200 /a\n"), ("paths", "/a\n/b\n")]);
    let log = "--log-format '$status $request_uri'";
    sandbox.prints(&format!("tabmill run sort in {log}"), "200 /a\n404 /b\nrotated\n");
    for call in ["sort in", "distinct in", "intersect --left in --right in"] {
        let run = format!("tabmill run {call} {log} --to csv");
        sandbox.fails(&run, 1, &["in, line 2", "--max-bad"]);
        sandbox.prints(&format!("{run} --max-bad 1"), "200,/a\n404,/b\n");
    }
}

#[test]
fn a_fault_in_a_document_is_named_by_its_line() {
    let sandbox = Sandbox::new();
    for (text, words) in [
        ("[\n{\"a\":1},\n\n{\"a\":\n1 2}]", ["line 4", "not JSON"]),
        ("[\n{\"a\":1}\n{\"a\":2}]", ["line 3", "comma"]),
        ("[{\"a\":1},\n{\"a\":\n", ["from line 2", "cut off"]),
        (&format!("{{\"a\":{}1{}}}", "[".repeat(600), "]".repeat(600)), ["line 1", "limit of 500"]),
    ] {
        sandbox.write("in.json", text);
        sandbox.fails("tabmill run groupby in.json --format json", 1, &words);
    }
}

#[test]
fn a_document_may_be_one_line_that_is_longer_than_a_block() {
    let sandbox = Sandbox::with(&[("in.json", &format!("[{}{{}}]", "{\"n\":2},".repeat(200_000)))]);
    sandbox.prints_calmly(
        "tabmill run groupby in.json --format json --agg count,sum:n --split-size 64K",
        "200001\t400000\n",
    );
}

#[test]
fn the_fields_of_a_w3c_log_may_change() {
    let sandbox = Sandbox::with(&[
        ("a.log", "#Fields: a b\n1 2\n#Fields: a c b\n3 4 5\n"),
        ("b.log", "1 2\n"),
    ]);
    sandbox.fails("tabmill run filter a.log --format w3c", 1, &["line 3", "#Fields", "--by-name"]);
    sandbox.prints_calmly(
        "tabmill run filter a.log --format w3c --by-name --split-size 9",
        "a\tb\tc\n1\t2\t\n3\t5\t4\n",
    );
    sandbox.fails("tabmill run filter b.log --format w3c", 1, &["no #Fields line"]);
    sandbox.prints(
        "tabmill run filter b.log --format w3c --columns a,b --no-header --select b",
        "2\n",
    );
}

#[test]
fn a_format_says_what_it_lacks() {
    let sandbox = Sandbox::with(&[("in", "Mar  4 10:00:00 h k: a=1\n")]);
    for (flags, words) in [
        ("--format syslog --select time:day", "--year"),
        ("--format regex", "needs a --pattern"),
        ("--pattern '(.)'", "named group"),
        ("--pattern '(?P<a>(.{1000}){1000})'", "limit"),
        ("--format logfmt --select b", "no row has the column `b`"),
        ("--format logfmt --to csv", "--select"),
    ] {
        sandbox.fails(&format!("tabmill run filter in {flags}"), 1, &[words]);
    }
}

#[test]
fn a_misspelt_key_is_found_behind_empty_files() {
    let sandbox = Sandbox::with(&[("in/9.jsonl", "{\"level\":1}\n")]);
    for number in 1..=5 {
        sandbox.write(&format!("in/{number}.jsonl"), "\r\n");
    }
    sandbox.fails("tabmill run filter in --where 'levle = 1'", 1, &["`levle`", "`level`"]);
}

#[test]
fn json_output_loses_no_value_and_is_utf8() {
    let sandbox = Sandbox::with(&[("in.csv", "a,a,,a_2,3,\n1,2,3,4,5,6\n")]);
    let wanted =
        "{\"a\":\"1\",\"a_2_2\":\"2\",\"3\":\"3\",\"a_2\":\"4\",\"3_5\":\"5\",\"6\":\"6\"}\n";
    sandbox.prints("tabmill run filter in.csv --to jsonl", wanted);

    sandbox.write("in.csv", b"a,b\nx,y\ncaf\xe9,z\n");
    sandbox.write("in.jsonl", b"{\"a\":\"caf\xe9\"}\n");
    for file in ["in.csv", "in.jsonl"] {
        let failed =
            sandbox.run(&format!("tabmill run filter {file} --to jsonl")).code(1).stdout("");
        failed.stderr(predicates::str::contains("--encoding"));
    }
    sandbox.prints(
        "tabmill run filter in.csv --select b --to jsonl",
        "{\"b\":\"y\"}\n{\"b\":\"z\"}\n",
    );
}

#[test]
fn the_time_of_a_w3c_log_has_its_date() {
    let sandbox = Sandbox::with(&[(
        "in",
        "#Fields: date q time\n2024-03-04 \"><a 10:15:00\n2024-03-05 b 10:15:00\n",
    )]);
    let call = "tabmill run filter in --format w3c --select time:hour,time,q --where 'time:time < 2024-03-05'";
    sandbox.prints_calmly(call, "time\ttime_2\tq\n2024-03-04T10:00:00Z\t10:15:00\t\"><a\n");
}

#[test]
fn a_w3c_log_may_have_commas() {
    let sandbox = Sandbox::with(&[("in", "#Fields: a,b,c\n1,,\"x, y\"\n")]);
    sandbox.prints_calmly("tabmill run filter in --format w3c", "a\tb\tc\n1\t\tx, y\n");
}

#[test]
fn a_format_of_nginx_may_spell_a_tab_as_its_configuration_does() {
    Sandbox::new().prints(
        r"printf '::1\t200\n' | mr-filter map --log-format '$remote_addr\t$status' --select status",
        "200\n",
    );
}

#[test]
fn a_pattern_does_not_cut_a_value_at_a_stray_byte() {
    let sandbox = Sandbox::new();
    sandbox.write("in", b"E caf\xe9 timeout\n");
    for pattern in ["^. (?P<m>.*)", "^. (?P<m>.*)$"] {
        let call = format!("tabmill run filter in --pattern '{pattern}' --select m");
        sandbox.fails(&call, 1, &["line 1", "--encoding"]);
        sandbox.prints(&format!("{call} --encoding cp1252"), "café timeout\n");
    }
    sandbox.prints("tabmill run filter in --pattern '^(?P<level>.) ' --select level", "E\n");
}
