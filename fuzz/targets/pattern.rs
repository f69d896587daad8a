//! Fuzzes `--pattern`. The first line of an input is the pattern, and the rest is the log.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Some((pattern, text)) = input.split_once('\n') {
        read_in_any_blocks(&[&format!("--pattern={pattern}")], "1,last", text.as_bytes());
    }
});
