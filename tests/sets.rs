//! `intersect` and `except`, against sets of rows in memory.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use fastrand::Rng;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

type Row = [&'static str; 2];

/// Values that pass for one another, or for two fields, if an escape is lost or added.
const VALUES: [&str; 11] =
    ["", "a", "a\ta", "a\\ta", "a\\\\ta", "a\na", "a\\na", "\\", "a,\"", "a\x0b", "é"];

/// The ways in which a side is stored.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Tsv,
    Semicolons,
    Csv,
    /// The output of a run over CSV, whose fields are escaped.
    Folder,
}

impl Storage {
    const ALL: [Storage; 4] = [Storage::Tsv, Storage::Semicolons, Storage::Csv, Storage::Folder];

    fn can_hold(self, row: &Row) -> bool {
        let text = row.concat();
        let is_blank = text.is_empty();
        match self {
            Storage::Tsv => !is_blank && !text.contains(['\t', '\n']),
            Storage::Semicolons => !is_blank && !text.contains('\n'),
            Storage::Csv | Storage::Folder => !is_blank,
        }
    }

    /// Stores the rows under the header `x`, `y`, and returns the flags that read them as `side`.
    fn write(self, sandbox: &Sandbox, side: &str, rows: &[Row]) -> String {
        let quoted = |field: &str| format!("\"{}\"", field.replace('"', "\"\""));
        let line = |row: &Row| match self {
            Storage::Tsv => row.join("\t") + "\n",
            Storage::Semicolons => row.join(";") + "\n",
            Storage::Csv | Storage::Folder => row.map(quoted).join(",") + "\n",
        };
        sandbox.write(side, line(&["x", "y"]) + &rows.iter().map(line).collect::<String>());
        match self {
            Storage::Tsv => format!("--{side} {side} --{side}-header"),
            Storage::Semicolons => {
                format!("--{side} {side} --{side}-header --{side}-delimiter ';'")
            }
            Storage::Csv => format!("--{side} {side} --{side}-format csv"),
            Storage::Folder => {
                sandbox.stdout(&format!("tabmill run filter {side} --format csv -o {side}-parts"));
                format!("--{side} {side}-parts")
            }
        }
    }

    /// A row of this side as a result prints it.
    fn print(self, row: &Row) -> String {
        let field = |text: &str| match self {
            Storage::Tsv => text.to_owned(),
            Storage::Semicolons => text.replace('\t', "\\t"),
            Storage::Csv | Storage::Folder => {
                text.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n")
            }
        };
        row.map(field).join("\t")
    }
}

fn random_rows(rng: &mut Rng, storage: Storage) -> Vec<Row> {
    let mut value = || VALUES[rng.usize(..VALUES.len())];
    (0..120).map(|_| [value(), value()]).filter(|row| storage.can_hold(row)).collect()
}

fn random_settings(rng: &mut Rng) -> String {
    let split_size = ["300", "1M"][rng.usize(..2)];
    let path = ["", NO_CAPABILITIES][rng.usize(..2)];
    format!("--split-size {split_size} {path}")
}

fn under_header(lines: &[String]) -> String {
    format!("x\ty\n{}", lines.iter().map(|line| format!("{line}\n")).collect::<String>())
}

#[test]
fn random_tables_in_any_two_formats_agree_with_sets_in_memory() {
    let mut rng = Rng::with_seed(1);
    for left_storage in Storage::ALL {
        for right_storage in Storage::ALL {
            compare_with_model(&mut rng, left_storage, right_storage);
        }
    }
}

fn compare_with_model(rng: &mut Rng, left_storage: Storage, right_storage: Storage) {
    let sandbox = Sandbox::new();
    let left = random_rows(rng, left_storage);
    let right = random_rows(rng, right_storage);
    let left_flags = left_storage.write(&sandbox, "left", &left);
    let right_flags = right_storage.write(&sandbox, "right", &right);
    let left = BTreeSet::from_iter(left);
    let right = BTreeSet::from_iter(right);

    for (pipeline, rows) in [("intersect", &left & &right), ("except", &left - &right)] {
        assert!(!rows.is_empty());
        let run =
            format!("tabmill run {pipeline} {left_flags} {right_flags} {}", random_settings(rng));
        let reducers = rng.usize(1..=3);
        // Parts are merged by their printed keys. Those of `Semicolons` have lost their tabs, and
        // with them their order, here as in `distinct`.
        let key_reducers = if left_storage == Storage::Semicolons { 1 } else { reducers };

        // Keys are in the order of their values, and whole rows in that of their printed lines.
        let mut lines: Vec<String> = rows.iter().map(|row| left_storage.print(row)).collect();
        sandbox.prints(&format!("{run} --key x,y --reducers {key_reducers}"), under_header(&lines));
        lines.sort();
        sandbox.prints(&format!("{run} --reducers {reducers}"), under_header(&lines));
    }
}

#[test]
fn a_field_with_a_tab_is_not_two_fields() {
    let sandbox = Sandbox::with(&[("a.tsv", "a\tb\nc\\td\n"), ("b.csv", "\"a\tb\"\n\"c\td\"\n")]);
    sandbox.prints("tabmill run intersect --left a.tsv --right b.csv --no-header", "");
    sandbox.prints("tabmill run intersect --left b.csv --right a.tsv --no-header", "");
}

#[test]
fn a_folder_may_escape_some_columns_and_not_others() {
    let sandbox = Sandbox::with(&[("a.tsv", "k\\\n"), ("b.csv", "k\\\n"), ("c.tsv", "k\\\tk\\\n")]);
    sandbox.stdout("tabmill run join --left a.tsv --right b.csv --no-header --on 1 -o mixed");
    sandbox.prints("tabmill run intersect --left mixed --right c.tsv", "k\\\tk\\\\\n");
    sandbox.prints("tabmill run intersect --left c.tsv --right mixed", "k\\\tk\\\n");
}

#[test]
fn line_endings_do_not_count() {
    let sandbox = Sandbox::with(&[("a.tsv", "x\ty\r\n1\t2\r\n3\t4\r\n"), ("b.csv", "x,y\n1,2\n")]);
    for path in ["", NO_CAPABILITIES] {
        let run = format!("tabmill run except --left a.tsv --right b.csv --header {path}");
        sandbox.prints(&run, "x\ty\n3\t4\n");
    }
}

fn with_people() -> Sandbox {
    Sandbox::with(&[
        ("a.csv", "id,city\n007,Oslo\n10,Rome\n9,\n7,Oslo\nNA,Bern\n"),
        ("b.jsonl", "{\"n\":7,\"town\":\"Oslo\"}\n{\"n\":1e1}\n{\"town\":\"Bern\"}\n"),
    ])
}

const PEOPLE: &str = "--left a.csv --right b.jsonl";

#[test]
fn keys_are_paired_and_typed_and_missing_values_are_equal() {
    let sandbox = with_people();
    let run = format!("tabmill run intersect {PEOPLE} --reducers 3");
    sandbox.prints(&format!("{run} --key id=n:num:desc --left-null NA"), "id\n\n10\n7\n");
    sandbox.prints(&format!("{run} --key city=town"), "city\n\nBern\nOslo\n");
    sandbox.prints(&format!("{run} --key city=town --right-where 'n > 5'"), "city\n\nOslo\n");
    sandbox.prints(&format!("{run} --key id,city=n,town --to csv"), "id,city\n7,Oslo\n");
    sandbox.fails(&format!("{run} --key id:num=n:time"), 1, &["--key", "same type"]);
}

#[test]
fn bad_rows_stop_the_run_unless_they_are_allowed() {
    let sandbox = with_people();
    let run = format!("tabmill run except {PEOPLE} --key id:num=n");
    sandbox.fails(&run, 1, &["a.csv", "line 6", "NA"]);
    sandbox.prints(&format!("{run} --max-bad 1"), "id\n9\n");
}

#[test]
fn a_result_is_described_as_that_of_distinct_and_reads_again() {
    let sandbox = with_people();
    sandbox.stdout("tabmill run distinct a.csv -o all");
    sandbox.stdout("tabmill run except --left a.csv --right all --right-where 'id != 9' -o nine");
    assert_eq!(sandbox.read("nine/_columns"), sandbox.read("all/_columns"));
    sandbox.prints("tabmill run intersect --left nine --right a.csv", "id\tcity\n9\t\n");
}

#[test]
fn the_time_of_a_log_in_a_folder_is_a_time() {
    let log = "::1 - - [15/Jan/2024:11:00:00 +0100] \"GET / HTTP/1.1\" 200 5\n";
    let sandbox = Sandbox::with(&[("a.log", log), ("b.csv", "time\n2024-01-15 10:00\n")]);
    sandbox.stdout("tabmill run filter a.log --format access-log -o log");
    sandbox.stdout("tabmill run distinct log --key time -o all");
    sandbox.stdout("tabmill run intersect --left log --right b.csv --key time -o both");
    assert_eq!(sandbox.read("both/_columns"), sandbox.read("all/_columns"));
    sandbox.prints("cat both/part-*", "2024-01-15T10:00:00Z\n");
    sandbox.prints("tabmill run intersect --left a.log --left-format access-log --right log", log);
}

#[test]
fn whole_json_rows_are_compared_as_lines() {
    let left = "{\"a\":\"\\t\"}\n{\"a\": 1}\n";
    let sandbox = Sandbox::with(&[("a.jsonl", left), ("b.jsonl", "{\"a\":1}\n{\"a\":\"\\t\"}\n")]);
    sandbox.prints("tabmill run except --left a.jsonl --right b.jsonl", "{\"a\": 1}\n");
}

#[test]
fn whole_rows_that_cannot_be_compared_are_refused() {
    let sandbox = with_people();
    sandbox.write("wide.csv", "id,city,zip\n");
    sandbox.write("turned.csv", "City,id\n");
    sandbox.write("renamed.csv", "n,town\n10,Rome\n");
    for (sides, problem) in [
        (PEOPLE, "the right is jsonl"),
        ("--left b.jsonl --right a.csv", "the left side is jsonl"),
        ("--left a.csv --right a.csv --right-format access-log", "access-log"),
        ("--left a.csv --right wide.csv", "numbers of columns"),
        ("--left a.csv --right turned.csv", "different orders"),
    ] {
        sandbox.fails(&format!("tabmill run except {sides} -o out"), 1, &[problem, "--key"]);
    }
    sandbox
        .prints("tabmill run intersect --left a.csv --right renamed.csv", "id\tcity\n10\tRome\n");
}

#[test]
fn a_side_may_be_empty() {
    let sandbox = with_people();
    sandbox.stdout("mkdir folder; touch empty.csv");
    for empty in ["folder", "empty.csv"] {
        for input in ["a.csv", "b.jsonl", "a.csv --key city", "a.csv --where 'city = Oslo'"] {
            let all = sandbox.stdout(&format!("tabmill run distinct {input}"));
            sandbox.prints(&format!("tabmill run except --right {empty} --left {input}"), all);
            sandbox.prints(&format!("tabmill run except --left {empty} --right {input}"), "");
        }
    }
}

#[test]
fn a_side_may_be_stdin_or_many_files_or_the_other_side() {
    let sandbox = Sandbox::with(&[("a", "3\n1\n50\n2\n3\n")]);
    sandbox.stdout("mkdir many; for n in $(seq 2 40); do seq 2 $n > many/$n; done");
    sandbox.prints("tabmill run except --left - --right many < a", "1\n50\n");
    sandbox.prints("tabmill run intersect --left many --right - < a", "2\n3\n");
    sandbox.prints("tabmill run except --left many --right many/39", "40\n");
    sandbox.prints("tabmill run except --left a --right a --right-where '1 < 3'", "3\n50\n");
}

#[test]
fn a_mapper_drops_repeats_as_far_as_its_memory_goes() {
    let sandbox = Sandbox::new();
    sandbox.prints("printf 'a\\na\\na\\n' | mr-sets map --side right", "a\tR\n");
    sandbox.stdout("(seq 20000; seq 20000) > left; seq 2 20000 > right");
    sandbox.stdout(
        "for side in left right; do
           TABMILL_TASK_MEMORY=100000 mr-sets map --side $side < $side
         done > tagged",
    );
    assert!(sandbox.read("tagged").lines().count() > 40_000);
    sandbox.prints("sort tagged | mr-sets reduce except", "1\n");
}

#[test]
fn an_explained_pipe_gives_the_same_rows() {
    let sandbox = with_people();
    sandbox.write("c.tsv", "10\tRome\n9\t\n");
    for call in [
        format!("intersect {PEOPLE} --key city=town:desc"),
        "except --left a.csv --right c.tsv".to_owned(),
        "except --left a.csv --right a.csv --right-where 'city = Oslo'".to_owned(),
    ] {
        let wanted = sandbox.stdout(&format!("tabmill run {call}"));
        sandbox.prints(&format!("tabmill explain {call} --as pipe | sh"), wanted);
    }
}

#[test]
fn the_reducer_takes_tags_in_any_order_and_refuses_other_values() {
    let sandbox = Sandbox::with(&[("in", "a\tR\na\tL\na\tR\nb\tL\nb\tR\nb\tL\nc\tL\nd\tR\n")]);
    sandbox.prints("mr-sets reduce intersect < in", "a\nb\n");
    sandbox.prints("mr-sets reduce except < in", "c\n");
    sandbox.fails("echo a | mr-sets reduce except", 1, &["mr-sets map"]);
}
