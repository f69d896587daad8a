//! Fuzzes backslash escapes, aligned columns and comments in CSV.
//!
//! The first byte of an input picks the dialect, and the rest is the table.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

const DIALECTS: [&[&str]; 6] = [
    &["--escape=backslash"],
    &["--escape=backslash", "--format=csv"],
    &["--delimiter=whitespace", "--header"],
    &["--delimiter=whitespace", "--format=csv", "--escape=backslash"],
    &["--format=csv", "--comment=#", "--trim"],
    &["--format=csv", "--delimiter= ", "--comment=#", "--repeated-header"],
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [dialect, text @ ..] = input {
        read_in_any_blocks(DIALECTS[usize::from(*dialect) % DIALECTS.len()], "1,last", text);
    }
});
