//! Fuzzes what stands between a file and its parser, and the spellings of values.
//!
//! The first byte of an input picks the flags, and the rest is the table.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

const FLAGS: [&[&str]; 6] = [
    &["--format=csv", "--encoding=shift_jis", "--skip=1", "--skip-footer=2"],
    &["--encoding=utf-16le", "--comment=#", "--trim", "--thousands= "],
    &["--format=csv", "--repeated-header", "--by-name", "--thousands=."],
    &["--time-format=spreadsheet", "--zone=America/Sao_Paulo", "--thousands=,"],
    &["--time-format=epoch-ns", "--skip-footer=1", "--header"],
    &["--format=csv", "--encoding=iso-2022-jp", "--delimiter=;"],
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [flags, text @ ..] = input {
        read_in_any_blocks(FLAGS[usize::from(*flags) % FLAGS.len()], "1:num,last:day", text);
    }
});
