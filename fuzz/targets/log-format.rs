//! Fuzzes `--log-format`. The first line of an input is the format, and the rest is the log.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Some((format, text)) = input.split_once('\n') {
        read_in_any_blocks(&[&format!("--log-format={format}")], "1,last", text.as_bytes());
    }
});
