//! Fuzzes the parsers of a stored Bloom filter, and of the states and keys that reducers read.
//!
//! The whole input goes to each parser. Those are private to `patterns`, so the calls are there.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    patterns::fuzzing::filter(input);
    patterns::fuzzing::sketches(input);
});
