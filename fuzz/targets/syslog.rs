//! Fuzzes the reader of syslog, and of its times.
#![no_main]

use tabmill_fuzz::read_in_any_blocks;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let flags = ["--format=syslog", "--year=2024", "--zone=Australia/Lord_Howe"];
    read_in_any_blocks(&flags, "time:month,time:hour,host,program,pid,message", text);
});
