//! Fuzzes the parsers of `--where`, `--time-format` and `--log-format`, and their use on rows.
//!
//! The first three lines of an input are the values of those flags, and an empty line leaves a
//! format out. The remaining lines are the rows.
#![no_main]

use expr::RecordFlags;
use protocol::LineReader;
use record::{Description, Notation, Reader, Reading};

/// For an input that ends before its rows, so that the flags are still applied to something.
const FALLBACK_ROWS: &str = "1\t2\n";

libfuzzer_sys::fuzz_target!(|input: &str| read_with_flags(input));

fn read_with_flags(input: &str) {
    let mut parts = input.splitn(4, '\n');
    let condition = parts.next().unwrap_or_default().to_owned();
    let time_format = flag_value(parts.next());
    let log_format = flag_value(parts.next());
    let rows = parts.next().unwrap_or(FALLBACK_ROWS);

    let notation = Notation { time_format, ..Notation::default() };
    let table = Description { notation, log_format, ..Description::default() };
    let Ok(reading) = RecordFlags::new(Reading::of(table), &[], &[condition]) else { return };
    let mut lines = LineReader::with_capacity(256, rows.as_bytes());
    if let Ok(reader) = Reader::new(&mut lines, &reading, &[]) {
        // An error is a right answer to a bad row. Only a panic is a fault.
        let _ = reader.each_row(|_, _| Ok(()));
    }
}

fn flag_value(line: Option<&str>) -> Option<String> {
    match line {
        None | Some("") => None,
        Some(value) => Some(value.to_owned()),
    }
}
