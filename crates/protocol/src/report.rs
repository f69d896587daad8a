//! What a task tells its engine, on stderr.

use std::io::{self, Write};

/// The group of the counters that only steer a built-in pipeline.
#[doc(hidden)]
pub const STEERING: &str = "Tabmill";

/// Adds `amount` to a counter of the job. Each call writes a line, so total in a variable first.
///
/// Hadoop ignores a counter whose names hold a comma, so commas become semicolons.
pub fn counter(group: &str, name: &str, amount: i64) {
    let [group, name] = [group, name].map(|text| one_line(text).replace(',', ";"));
    log(&format!("reporter:counter:{group},{name},{amount}"));
}

/// Sets the task's status, which also tells the engine that the task is not hung.
pub fn status(message: &str) {
    log(&format!("reporter:status:{}", one_line(message)));
}

/// Writes a line to the task's log, in one piece. Unlike `eprintln!`, it never panics.
pub fn log(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}
