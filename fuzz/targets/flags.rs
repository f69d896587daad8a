//! Each line as a word of `tabmill streaming`, up to the point where the job would start.
#![no_main]

use job::Engine;
use job::flags::{self, NoFiles, Parsed};

libfuzzer_sys::fuzz_target!(|input: &str| {
    // With a slash, `-conf` and `-files` could name any file of this machine.
    let words =
        input.lines().chain(["-input", "in", "-output", "out"]).map(|word| word.replace('/', "_"));
    if let Ok(Some(Parsed { job, .. })) = flags::parse(&words.collect::<Vec<_>>(), &NoFiles) {
        flags::print(&job);
        job::traps::in_properties(&job);
        let settings =
            local::Settings { threads: Some(1), memory: Some(1 << 20), ..Default::default() };
        let _ = local::LocalEngine::new("unused".as_ref(), settings).check(&job);
    }
});
