//! Lines of a condition, a time format and a log format, and then rows to apply them to.
#![no_main]

use protocol::LineReader;
use record::{Reader, Reading};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.splitn(4, '\n');
    let Some(Ok(condition)) = lines.next().map(str::parse) else { return };
    let mut flag = || lines.next().filter(|line| !line.is_empty()).map(String::from);
    let flags = Reading {
        conditions: vec![condition],
        time_format: flag(),
        log_format: flag(),
        ..Reading::default()
    };
    let mut rows = LineReader::with_capacity(256, lines.next().unwrap_or("1\t2\n").as_bytes());
    let _ = Reader::new(&mut rows, &flags, &[]).and_then(|reader| reader.each_row(|_, _| Ok(())));
});
