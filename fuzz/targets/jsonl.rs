//! Holds the reader of JSON Lines to serde_json, in the lines that it takes and in their values.
//!
//! Tabmill differs from it on purpose in two ways. It takes Python's `NaN` and `Infinity`, and it has
//! a limit on nesting.
#![no_main]

use bstr::{BString, ByteSlice};
use protocol::LineReader;
use record::{Columns, Description, Format, Kind, Reader, Reading};
use serde::de::IgnoredAny;
use serde_json::Value;

const MAX_DEPTH: usize = 500;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let brackets = input.iter().filter(|byte| b"[{".contains(byte)).count();
    if input.contains_str("NaN") || input.contains_str("Infinity") || brackets > MAX_DEPTH {
        return;
    }
    // The start of a file may mean more than a row does, such as the magic bytes of an archive.
    let text = [&b"0\n".repeat(150), input].concat();
    // Where serde_json ignores a value it checks the grammar alone, and lets a string hold any bytes.
    let is_json = |line: &&[u8]| serde_json::from_slice::<IgnoredAny>(line).is_ok();
    let wanted = Vec::from_iter(text.split(|byte| b"\r\n".contains(byte)).filter(is_json));

    let rows = rows(&text);
    assert_eq!(Vec::from_iter(rows.iter().map(|(line, _)| line.as_slice())), wanted);
    for (line, field) in rows {
        let Ok(value) = serde_json::from_slice::<Value>(&line) else { continue };
        match value.get("a") {
            None | Some(Value::Null) => assert_eq!(field, ""),
            Some(Value::String(text)) => assert_eq!(field, text.as_str()),
            Some(other) => assert_eq!(&serde_json::from_slice::<Value>(&field).unwrap(), other),
        }
    }
});

/// Each line that is a row, with its value for the key `a`.
fn rows(text: &[u8]) -> Vec<(BString, BString)> {
    let table = Description { format: Some(Format::Jsonl), ..Description::default() };
    let reading = Reading { max_bad: u64::MAX, ..Reading::of(table) };
    // The second path makes the reader look into the value of the first.
    let Columns(columns) = "a,a.b.0".parse().unwrap();
    let mut lines = LineReader::new(text);
    let mut reader = Reader::new(&mut lines, &reading, &columns).unwrap();
    let fields =
        Vec::from_iter(columns.iter().map(|column| reader.bind(column, Kind::Text).unwrap()));
    let mut rows = Vec::new();
    let outcome = reader.each_row(|_, row| {
        rows.push((row.line().into(), fields[0].raw(row).into()));
        Ok(())
    });
    outcome.unwrap();
    rows
}
