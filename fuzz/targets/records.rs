//! Fuzzes the probe and the reader of each format, and compares a batch's keys with its rows'.
//!
//! An input's first three bytes pick the format, the key and the switches, and the rest is the
//! table. In a seed those bytes are digits: `124` is CSV, the key `1:time`, and a small buffer.
#![no_main]

use protocol::LineReader;
use record::probe::{Estimate, Listed, probe};
use record::{BATCH, Column, Columns, Description, Format, Key, Keys, Notation, Reader, Reading};

const FORMATS: [Format; 4] = [Format::Tsv, Format::Csv, Format::Jsonl, Format::AccessLog];
const KEYS: [&str; 8] = [
    "1,last",
    "2:num:desc",
    "1:time",
    "a.b,c:num",
    "time:month",
    "2:desc",
    "bytes:num,agent",
    "a:hour",
];

// The bits of the third byte.
const DECIMAL_COMMA: u8 = 1;
const ESCAPED: u8 = 2;
/// The reader's buffer is shorter than most lines, so it has to refill and to grow.
const SMALL_BUFFER: u8 = 4;

libfuzzer_sys::fuzz_target!(|input: &[u8]| read_table(input));

fn read_table(input: &[u8]) {
    let &[format, key, switches, ref text @ ..] = input else { return };
    let Columns(columns) = KEYS[usize::from(key) % KEYS.len()].parse().unwrap();
    let reading = Reading::of(Description {
        format: Some(FORMATS[usize::from(format) % FORMATS.len()]),
        notation: Notation { decimal_comma: switches & DECIMAL_COMMA != 0, ..Notation::default() },
        escaped: if switches & ESCAPED != 0 { Some("yn".parse().unwrap()) } else { None },
        ..Description::default()
    });

    // Here and below, an error is a right answer to a bad table. Only a panic is a fault.
    let files = [Listed::read("input", text).unwrap()];
    if let Ok(probed) = probe(&files, &reading, &columns) {
        Estimate::of(&probed);
    }

    let capacity = if switches & SMALL_BUFFER != 0 { 7 } else { 4096 };
    let mut lines = LineReader::with_capacity(capacity, text);
    if let Ok(reader) = Reader::new(&mut lines, &reading, &columns) {
        compare_batches_with_rows(reader, &columns);
    }
}

/// What the reader makes of a column at a time must equal what it makes of a row at a time.
fn compare_batches_with_rows(mut reader: Reader<&[u8]>, columns: &[Column]) {
    let Ok(key) = Key::bind(&mut reader, columns) else { return };
    let first_field = &key.0[0];
    let types = reader.layout.types_of(columns);
    let mut keys = Keys::default();
    let mut scratch = Vec::new();
    let _ = reader.each_batch(|layout, rows| {
        let batch_keys = keys.of(&key, rows)?;
        let mut room = [None; BATCH];
        let batch_numbers = first_field.plain_numbers(rows, &mut room);
        for (index, row) in rows.iter().enumerate() {
            layout.whole(&row, &mut scratch);
            let mut row_key = Vec::new();
            key.push(&row, &mut row_key).expect("the batch had a key for this row");
            assert_eq!(batch_keys.get(index), row_key);
            Key::write(&types, &row_key, &mut scratch, &mut Vec::new())
                .expect("a key can be read back");
            if batch_numbers[index].is_some() {
                assert!(first_field.value(&row).is_ok());
            }
        }
        Ok(())
    });
}
