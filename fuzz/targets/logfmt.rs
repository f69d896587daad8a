//! Fuzzes the reader of logfmt.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

libfuzzer_sys::fuzz_target!(|text: &[u8]| read_in_any_blocks(&["--format=logfmt"], "a,b", text));
