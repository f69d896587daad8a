//! Any bytes as a stored Bloom filter, and as the states and keys that reducers read.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    patterns::fuzzing::filter(input);
    patterns::fuzzing::sketches(input);
});
