//! Fuzzes the reader of W3C logs.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    read_in_any_blocks(&["--format=w3c", "--by-name"], "1", text);
});
