//! The first look at a table.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use proptest::prelude::*;

use super::{lines_of, rows, way};
use crate::sandbox::Sandbox;
use crate::shapes::{table, tenths};

/// A column's row up to its mean, given its type and its values in their order.
fn model(name: &str, kind: &str, sorted: &[String], rows: usize) -> String {
    let kind = if sorted.is_empty() { "empty" } else { kind };
    let distinct = BTreeSet::from_iter(sorted).len();
    let [min, max] = [sorted.first(), sorted.last()].map(|end| end.cloned().unwrap_or_default());
    format!("{name}\t{kind}\t{}\t{}\t{distinct}\t{min}\t{max}", sorted.len(), rows - sorted.len())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn equals_the_model(rows in rows(), way in way()) {
        let lines = lines_of(&rows, &format!("describe in.tsv {way}"));
        let (found, means): (Vec<_>, Vec<_>) = lines.iter().map(|line| line.rsplit_once('\t').unwrap()).unzip();

        let texts = |place: usize| {
            let mut texts: Vec<_> = rows.iter().map(|row| row.fields()[place].clone()).filter(|text| !text.is_empty()).collect();
            texts.sort();
            texts
        };
        let mut numbers: Vec<i64> = rows.iter().filter_map(|row| row.number).collect();
        numbers.sort();
        let kind = if numbers.iter().all(|number| number % 10 == 0) { "integer" } else { "number" };
        let written: Vec<_> = numbers.iter().copied().map(tenths).collect();
        let wanted = [
            model("group", "text", &texts(0), rows.len()),
            model("word", "text", &texts(1), rows.len()),
            model("n", kind, &written, rows.len()),
        ];
        prop_assert_eq!(found, wanted);

        let mean = numbers.iter().sum::<i64>() as f64 / 10.0 / numbers.len() as f64;
        prop_assert!(means[2].parse::<f64>().map_or(numbers.is_empty(), |found| (found - mean).abs() < 1e-12));
    }
}

#[test]
fn the_type_is_that_of_all_values() {
    let sandbox = Sandbox::new();
    sandbox.stdout(
        r#"(echo late,padded,day,at,none,grouped
            seq 3000 | awk '{ print $1 ", " $1 ",2024-03-0" 1 + $1 % 9 ",2024-03-04 10:00+01:00,,\"1,000\"" }'
            echo x,' ',,2024-03-04,,5) > in.csv"#,
    );
    sandbox.prints(
        "tabmill describe in.csv --thousands , --split-size 20K | cut -f 1-4,6-",
        "column\ttype\tvalues\tmissing\tmin\tmax\tmean\n\
         late\ttext\t3001\t0\t1\tx\t\n\
         padded\tinteger\t3000\t1\t1\t3000\t1500.5\n\
         day\ttime\t3000\t1\t2024-03-01\t2024-03-09\t\n\
         at\ttime\t3001\t0\t2024-03-04T00:00:00Z\t2024-03-04T09:00:00Z\t\n\
         none\tempty\t0\t3001\t\t\t\n\
         grouped\tinteger\t3001\t0\t5\t1000\t999.668443852049\n",
    );
}

#[test]
fn the_estimate_is_close_and_does_not_depend_on_the_splits() {
    let sandbox = Sandbox::new();
    let describe = "tabmill describe in.tsv";
    let wanted = sandbox.stdout(&format!("(seq 100000; seq 50000) > in.tsv; {describe}"));
    sandbox.prints(&format!("{describe} --split-size 70K --memory 1M"), &wanted);
    let estimate: f64 = wanted.to_string().split('\t').nth(4).unwrap().parse().unwrap();
    assert!((estimate / 100_000.0 - 1.0).abs() < 0.03, "{estimate}");
}

#[test]
fn keys_are_found_wherever_they_first_come() {
    let early = "{\"z\":1,\"a\":{\"b\":\"x\",\"c\":[1]},\"z\":2}\n".repeat(40_000);
    let sandbox = Sandbox::with(&[("in.jsonl", &(early + "{\"late\":1.5,\"a.b\":null}\n"))]);
    sandbox.prints(
        "tabmill describe in.jsonl --split-size 300K --derive 'y = z * 2' | cut -f 1-4,6",
        "z\tinteger\t40000\t1\t2\n\
         a.b\ttext\t40000\t1\tx\n\
         a.c\ttext\t40000\t1\t[1]\n\
         y\tinteger\t40000\t1\t4\n\
         \"a.b\"\tempty\t0\t40001\t\n\
         late\tnumber\t1\t40000\t1.5\n",
    );
}

#[test]
fn a_log_has_times_and_a_dash_for_no_size() {
    let sandbox = Sandbox::new();
    sandbox.prints(
        "tabmill describe $REPO/pipelines/examples/access.log --format access-log --where 'status != 200' \
         --then filter --where \"column in ('time', 'user', 'bytes')\" --select column,type,missing",
        "user\ttext\t0\ntime\ttime\t0\nbytes\tinteger\t32\n",
    );
}

#[test]
fn thousands_of_columns_fit_a_small_budget_and_the_screen() {
    let header = (0..3000).map(|column| format!("column_number_{column}")).collect();
    let row = |row: usize| Vec::from_iter((0..3000).map(|column| format!("{}.25", row * column)));
    let sandbox =
        Sandbox::with(&[("in.tsv", &table([header].into_iter().chain((0..70).map(row))))]);
    let describe = "tabmill describe in.tsv --header";
    let wanted = sandbox.stdout(describe);
    assert_eq!(wanted.lines().count(), 3001);
    sandbox.prints(&format!("{describe} --memory 8M --split-size 500K"), wanted);

    let screen =
        sandbox.stdout(&format!("python3 $REPO/tests/on_terminal.py 80 {describe}")).to_string();
    assert!(screen.lines().all(|line| line.chars().count() <= 80));
    assert!(screen.lines().next().unwrap().ends_with("mean"));
}

#[test]
fn it_says_how_it_read_the_file_and_which_flags_would_help() {
    let sandbox = Sandbox::new();
    let remarks = |values: &str, flags: &str| {
        sandbox.write("in.csv", format!("id;value\n1;{}\n", values.replace('|', "\n2;")));
        sandbox.stdout(&format!("mr-describe plan in.csv {flags} 2>&1 > /dev/null")).to_string()
    };
    let reading = "read as --format csv, with the delimiter ';' and a header\n";
    assert_eq!(remarks("7|word", ""), reading);

    for (values, flags) in [
        ("1,5|22,25", "--decimal-comma"),
        ("1,234.5|7", "--thousands ,"),
        ("1.234,5|NA", "--decimal-comma --thousands . --null 'NA'"),
        ("31/01/2024|01/02/2024", "--time-format '%d/%m/%Y'"),
        ("1/31/24 5:07 PM|2/1/24 9:00 AM", "--time-format '%m/%d/%y %I:%M %p'"),
        ("1709510400000|1709510400250", "--time-format epoch-ms"),
    ] {
        assert!(
            remarks(values, "").ends_with(&format!("; add {flags}\n")),
            "{}",
            remarks(values, "")
        );
        assert_eq!(remarks(values, flags), reading);
        sandbox
            .stdout(&format!("tabmill describe in.csv {flags} | grep -qE '^value.(number|time)'"));
    }
    assert_eq!(remarks("1.9.4|1.10.2", ""), reading);
    assert!(remarks("$5|$7.50", "").contains("--derive"));
    sandbox.write("syslog", "Mar  4 10:15:07 mill cron[7]: done\n");
    for (file, format) in [
        ("$REPO/pipelines/examples/access.log", "access-log"),
        ("$REPO/pipelines/examples/api.jsonl", "jsonl"),
        ("syslog", "syslog"),
    ] {
        let told = sandbox.stdout(&format!("tabmill describe - < {file} 2>&1"));
        assert!(told.contains_str(format!("add --format {format}")), "{told}");
    }
}

#[test]
fn a_screen_shows_long_names_and_times_whole() {
    let sandbox =
        Sandbox::with(&[("in.csv", "the_time_of_the_first_call,n\n2024-03-04T10:15:07Z,1\n")]);
    let screen =
        sandbox.stdout("python3 $REPO/tests/on_terminal.py 80 tabmill describe in.csv").to_string();
    assert!(
        screen.lines().all(|line| line.chars().count() <= 80) && !screen.contains('…'),
        "{screen}"
    );
    assert!(screen.contains("07Z") && screen.contains("call"), "{screen}");
}
