//! Any bytes as a table, in the format and with the key that the first byte picks.
#![no_main]

use protocol::LineReader;
use record::probe::{Listed, probe};
use record::{BATCH, Columns, Format, Key, Keys, Reader, Reading};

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

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, text)) = input.split_first() else { return };
    let choice = usize::from(choice);
    let Columns(columns) = KEYS[choice / 4 % 8].parse().unwrap();
    let flags = Reading {
        format: Some(FORMATS[choice % 4]),
        decimal_comma: choice & 32 > 0,
        escaped: (choice & 64 > 0).then(|| "yn".parse().unwrap()),
        ..Reading::default()
    };
    let files = [Listed::read("input", text).unwrap()];
    let _ = probe(&files, &flags, &columns).and_then(|probed| probed.sample(&files));
    let mut lines = LineReader::with_capacity(if choice & 128 > 0 { 7 } else { 4096 }, text);
    let Ok(mut reader) = Reader::new(&mut lines, &flags, &columns) else { return };
    let Ok(key) = Key::bind(&mut reader, &columns) else { return };
    let types = reader.layout.types_of(&columns);
    let (mut keys, mut wire, mut scratch) = (Keys::default(), Vec::new(), Vec::new());
    let _ = reader.each_batch(|layout, rows| {
        let (at_once, mut numbers) = (keys.of(&key, rows)?, [None; BATCH]);
        let numbers = key.0[0].plain_numbers(rows, &mut numbers);
        for (index, row) in rows.iter().enumerate() {
            layout.whole(&row, &mut scratch);
            wire.clear();
            key.push(&row, &mut wire).expect("the batch had a key for it");
            assert_eq!(at_once.get(index), wire);
            Key::write(&types, &wire, &mut scratch, &mut Vec::new())
                .expect("a key can be read back");
            assert!(numbers[index].is_none() || key.0[0].value(&row).is_ok());
        }
        Ok(())
    });
});
