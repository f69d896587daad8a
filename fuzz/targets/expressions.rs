//! Fuzzes the parser of expressions, their checks, and their evaluation on some awkward rows.
//!
//! Each line of an input is a `--derive` if it starts with `x`, and else a `--where`.
#![no_main]

use expr::RecordFlags;
use protocol::LineReader;
use record::{Description, Format, Reader, Reading};

const CSV: &[u8] = b"n,s,t,l\n\
    1.50,/a?b=%FF+c,2024-03-31 02:30,\"[1,\"\"a\"\",null]\"\n\
    -9223372036854775808,\xe7\xa3\xa8\xff ,9999-12-31T23:59:59Z,[]\n\
    1e4998,10.0.0.1,0001-01-01,[\n\
    0,,,\n";

const JSON_LINES: &[u8] = br#"{"n":1.5,"s":"a\tb","t":1700000000,"l":[{"a":1},[]],"x":{"y":null}}
{ }
[7]
"#;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (derivations, conditions): (Vec<_>, Vec<_>) =
        input.lines().map(str::to_owned).partition(|line| line.starts_with('x'));
    for (format, rows) in [(Format::Csv, CSV), (Format::Jsonl, JSON_LINES)] {
        // An error is a right answer to a bad expression. Only a panic is a fault.
        let _ = read(format, rows, &derivations, &conditions);
    }
});

fn read(
    format: Format,
    rows: &[u8],
    derivations: &[String],
    conditions: &[String],
) -> anyhow::Result<()> {
    let mut table = Description { format: Some(format), ..Description::default() };
    if format == Format::Csv {
        table.notation.zone = "Europe/Berlin".parse().ok();
    }
    let reading = Reading { max_bad: u64::MAX, ..Reading::of(table) };
    let flags = RecordFlags::new(reading, derivations, conditions)?;
    let mut lines = LineReader::with_capacity(256, rows);
    let mut scratch = Vec::new();
    Reader::new(&mut lines, &flags, &[])?.each_row(|layout, row| {
        let whole = layout.whole(row, &mut scratch);
        assert!(!whole.contains(&b'\n'), "a row is one line");
        Ok(())
    })
}
