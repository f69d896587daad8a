//! Holds each parser to an obvious writer of its format, whatever the size of the blocks.
//!
//! JSON Lines and access logs have tests of their own beside them.

use bstr::{BString, ByteSlice};
use clap::{Args, Command, FromArgMatches};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use protocol::LineReader;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::{Columns, Kind, Reader, Reading};

type Table = Vec<Vec<BString>>;

/// A few bytes of all the kinds that some format must quote or escape.
const AWKWARD: &str = "[aN#=,\"\\\\\t\r\n\0 é]{0,4}";

/// The fields of each row, or the first error. With no `columns`, they are all fields.
fn read(flags: &[&str], columns: &str, text: &[u8], capacity: usize) -> Result<Table, String> {
    let command = Reading::augment_args(Command::new("").no_binary_name(true));
    let reading = Reading::from_arg_matches(&command.get_matches_from(flags)).unwrap();
    let Columns(columns) = columns.parse().unwrap_or_default();
    let mut lines = LineReader::with_capacity(capacity, text);
    let mut rows = Vec::new();
    let outcome = Reader::of_side_file(&mut lines, &reading).and_then(|mut reader| {
        reader.want_all_fields();
        for column in &columns {
            reader.bind(column, Kind::Text)?;
        }
        reader.each_row(|_, row| {
            rows.push(row.fields().map(BString::from).collect());
            Ok(())
        })
    });
    outcome.map(|()| rows).map_err(|error| format!("{error:#}"))
}

fn table(rows: &[Vec<String>]) -> Table {
    rows.iter().map(|row| row.iter().map(|field| field.as_str().into()).collect()).collect()
}

/// The text of these rows. `write` gives that of one field.
fn written(rows: &[Vec<String>], delimiter: &str, write: impl Fn(&str) -> String) -> String {
    let line =
        |row: &Vec<String>| Vec::from_iter(row.iter().map(|field| write(field))).join(delimiter);
    rows.iter().map(|row| line(row) + "\n").collect()
}

/// Each row ends in a plain field, so that it is not blank and does not end in a CR.
fn rows_of(field: &'static str) -> impl Strategy<Value = Vec<Vec<String>>> {
    vec(vec(field, 2).prop_map(|fields| [fields, vec!["z".to_owned()]].concat()), 1..5)
}

fn capacities() -> impl Strategy<Value = usize> {
    prop_oneof![1..12usize, Just(4096)]
}

fn as_mysql_dumps(field: &str) -> String {
    field.replace('\\', r"\\").replace('\t', "\\\t").replace('\n', "\\\n").replace('\0', r"\0")
}

fn as_postgresql_dumps(field: &str) -> String {
    field.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r")
}

proptest! {
    #[test]
    fn dumps_give_their_fields_back(rows in rows_of(AWKWARD), capacity in capacities()) {
        for write in [as_mysql_dumps, as_postgresql_dumps] {
            let text = written(&rows, "\t", write);
            prop_assert_eq!(read(&["--escape=backslash"], "", text.as_bytes(), capacity), Ok(table(&rows)));
        }
        let quoted = |field: &str| format!("\"{}\"", as_mysql_dumps(field).replace('"', "\\\""));
        let flags = ["--format=csv", "--no-header", "--escape=backslash"];
        let text = written(&rows, ",", quoted);
        prop_assert_eq!(read(&flags, "", text.as_bytes(), capacity), Ok(table(&rows)));
    }

    #[test]
    fn csv_with_comments_is_read_as_plain_csv_is(text in "[a,\" \r\n]{0,24}", capacity in capacities()) {
        let plain = read(&["--format=csv", "--no-header"], "", text.as_bytes(), 4096);
        let with_comment = format!("#,\"\n{text}");
        let flags = ["--format=csv", "--no-header", "--comment=#"];
        prop_assert_eq!(read(&flags, "", with_comment.as_bytes(), capacity).ok(), plain.ok());
    }

    #[test]
    fn aligned_columns_are_those_of_awk(text in "[a\"\\\\ \t\n]{0,30}", capacity in capacities()) {
        let words = text.lines().map(|line| Vec::from_iter(line.split_whitespace().map(BString::from)));
        let wanted = words.filter(|row| !row.is_empty()).collect();
        prop_assert_eq!(read(&["--delimiter=whitespace"], "", text.as_bytes(), capacity), Ok(wanted));
    }

    #[test]
    fn logfmt_gives_the_value_of_each_key(
        lines in vec(btree_map("[abc]", AWKWARD, 1..4), 1..5),
        capacity in capacities(),
    ) {
        let mut text = String::new();
        for pairs in &lines {
            for (key, value) in pairs.iter().rev() {
                let is_bare = value.chars().all(|c| c > ' ' && c != '"');
                let value = if is_bare { value.clone() } else { json!(value).to_string() };
                text += &format!("{key}={value}  ");
            }
            text.push('\n');
        }
        let wanted = lines.iter().map(|pairs| ["a", "b"].map(|key| pairs.get(key).cloned().unwrap_or_default()).to_vec());
        prop_assert_eq!(read(&["--format=logfmt"], "a,b", text.as_bytes(), capacity), Ok(table(&Vec::from_iter(wanted))));
    }

    #[test]
    fn a_w3c_log_follows_its_fields_lines(rows in rows_of("[a\"\\\\ é]{0,3}"), capacity in capacities()) {
        let quoted = |field: &str| format!("\"{}\"", field.replace('"', "\"\""));
        let reversed = Vec::from_iter(rows.iter().map(|row| row.iter().rev().cloned().collect()));
        let text = format!(
            "#Version: 1.0\n#Fields: a b c\n{}#Date: now\n#fields\tc\tb\ta\n{}",
            written(&rows, " ", quoted),
            written(&reversed, "\t", str::to_owned)
        );
        let wanted = table(&[rows.clone(), rows].concat());
        prop_assert_eq!(read(&["--format=w3c"], "", text.as_bytes(), capacity), Ok(wanted));
    }

    #[test]
    fn syslog_gives_its_five_columns(
        priority in "(<[0-9]{1,3}>)?",
        time in select(&["Mar  4 10:00:00", "Mar 14 10:00:00.5", "2024-03-04T10:00:00+01:00"]),
        host in "[a-z0-9.-]{1,5}|fe80::",
        program in "[a-z/(.-]{1,5}",
        pid in "[0-9]{0,3}",
        message in "[a:\\[\\] é]{0,8}",
    ) {
        let tag = if pid.is_empty() { program.clone() } else { format!("{program}[{pid}]") };
        let text = format!("{priority}{time} {host} {tag}: {message}\n");
        let wanted = table(&[vec![time.to_owned(), host, program, pid, message]]);
        prop_assert_eq!(read(&["--format=syslog"], "", text.as_bytes(), 4096), Ok(wanted));
    }

    #[test]
    fn a_pattern_gives_its_named_groups(
        lines in vec(("[a-z]{1,3}", "[0-9]{0,2}", "[a é:]{0,4}"), 1..5),
        capacity in capacities(),
    ) {
        let text: String = lines.iter().map(|(word, number, rest)| format!("> {word}{number}:{rest}\r\n")).collect();
        let wanted = Vec::from_iter(lines.into_iter().map(|fields| <[String; 3]>::from(fields).to_vec()));
        let pattern = r"--pattern=^(>) (?P<word>[a-z]+)(?P<number>\d+)?:(?P<rest>.*)$";
        prop_assert_eq!(read(&[pattern], "", text.as_bytes(), capacity), Ok(table(&wanted)));
    }

    #[test]
    fn a_declared_encoding_gives_the_text_back(
        rows in rows_of("[a表ポ予 ]{0,4}"),
        label in select(&["shift_jis", "gb18030", "iso-2022-jp", "utf-16le", "utf-16be"]),
        capacity in capacities(),
    ) {
        let text = written(&rows, "|", str::to_owned).replace('\n', "\r\n");
        let bytes: Vec<u8> = match label {
            "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "utf-16be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&text).0.into(),
        };
        let flags = ["--delimiter=|", "--encoding", label];
        prop_assert_eq!(read(&flags, "", &bytes, capacity), Ok(table(&rows)));
    }
}

fn json_values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(json!(null)),
        (-9..99).prop_map(Value::from),
        "[a\"\\\\\\]{}, \n]{0,4}".prop_map(Value::from)
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map("[ab]", inner, 0..3).prop_map(|map| json!(map))
        ]
    })
}

proptest! {
    #[test]
    fn a_document_has_the_rows_of_its_json_lines(values in vec(json_values(), 0..5), capacity in capacities()) {
        let objects = Vec::from_iter(values.into_iter().map(|value| json!({"k": value})));
        let lines: String = objects.iter().map(|object| format!("{object}\n")).collect();
        let wanted = read(&["--format=jsonl"], "k,k.a", lines.as_bytes(), 4096);
        let array = Value::from(objects.clone());
        let stream = objects.iter().map(|object| format!("{object:#}")).collect();
        for text in [array.to_string(), format!("{array:#}").replace('\n', "\r\n"), stream] {
            prop_assert_eq!(&read(&["--format=json"], "k,k.a", text.as_bytes(), capacity), &wanted);
        }
    }

    #[test]
    fn a_damaged_array_passes_only_if_a_general_parser_takes_it(
        values in vec(json_values(), 1..4),
        place in any::<prop::sample::Index>(),
        removed in 0..2usize,
        inserted in "[\\[\\]{},:\"\\\\ \n1]?",
        capacity in capacities(),
    ) {
        let mut text = format!("{:#}", Value::from(values)).into_bytes();
        // The damage stays inside the brackets, so that the text remains one value or none.
        let start = 1 + place.index(text.len() - 2);
        text.splice(start..start + removed, inserted.bytes());
        let is_json = serde_json::from_slice::<IgnoredAny>(&text).is_ok();
        let outcome = read(&["--format=json"], "k", &text, capacity);
        prop_assert_eq!(outcome.is_ok(), is_json, "{:?}: {:?}", text.as_bstr(), outcome);
    }
}

#[test]
fn a_null_of_a_dump_is_empty_and_an_escaped_one_is_text() {
    let rows = read(&["--escape=backslash"], "", b"\\N\t\\\\N\tC:\\data\n", 4096).unwrap();
    assert_eq!(rows, [["", "\\N", "C:\\data"]]);
}

#[test]
fn syslog_has_other_forms() {
    for (line, wanted) in [
        (
            "<38>1 2024-03-04T10:00:00Z h su 7 - - \u{feff}a b",
            ["2024-03-04T10:00:00Z", "h", "su", "7", "a b"],
        ),
        ("<38>1 - h - - ID [x y=\"1\"] a", ["", "h", "", "", "[x y=\"1\"] a"]),
        (
            "Mar  4 10:00:00 h last message repeated",
            ["Mar  4 10:00:00", "h", "", "", "last message repeated"],
        ),
        ("Mar  4 10:00:00 cron[7]: a", ["Mar  4 10:00:00", "", "cron", "7", "a"]),
    ] {
        assert_eq!(read(&["--format=syslog"], "", line.as_bytes(), 4096).unwrap(), [wanted]);
    }
    for junk in ["-- Boot 1 --", "Mar  4 10:00:00", "\tat Main.run", "The 4 horsemen h"] {
        assert!(read(&["--format=syslog"], "", junk.as_bytes(), 4096).is_err(), "{junk}");
    }
}

#[test]
fn a_line_that_is_not_logfmt_is_refused() {
    for junk in ["panic: oh no", "a=\"open", "a=\"b\"c", "=1", "a=\"\\"] {
        assert!(read(&["--format=logfmt"], "a", junk.as_bytes(), 4096).is_err(), "{junk}");
    }
    let line = br#"web.1: "a=2" a="\x00\u00e9" b"#;
    assert_eq!(read(&["--format=logfmt"], "a,b", line, 4096).unwrap(), [["\\x00é", "true"]]);
}
