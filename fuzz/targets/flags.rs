//! Fuzzes the command line of `tabmill streaming`, up to the point where the job would start.
//!
//! Each line of an input is one word of the command line.
#![no_main]

use std::path::Path;

use job::Engine;
use job::flags::{self, NoFiles, Parsed};
use local::{LocalEngine, Settings};

const REQUIRED_FLAGS: [&str; 4] = ["-input", "in", "-output", "out"];

libfuzzer_sys::fuzz_target!(|input: &str| parse_and_check(input));

fn parse_and_check(input: &str) {
    // With a slash, a word could name any file of this machine.
    let mut words: Vec<_> = input.lines().map(|word| word.replace('/', "_")).collect();
    words.extend(REQUIRED_FLAGS.map(String::from));
    let Ok(Some(Parsed { job, .. })) = flags::parse(&words, &NoFiles) else { return };

    flags::print(&job);
    job::traps::in_properties(&job);
    let settings = Settings { threads: Some(1), memory: Some(1 << 20), ..Settings::default() };
    // An error is a right answer to a bad job. Only a panic is a fault.
    let _ = LocalEngine::new(Path::new("unused"), settings).check(&job);
}
