//! What a task tells its engine, on stderr.

use std::io::{self, Write};

use crate::text::printable;

/// The group of the counters that only steer a built-in pipeline.
#[doc(hidden)]
pub const STEERING: &str = "Tabmill";

/// Adds `amount` to a counter of the job. Each call writes a line, so total in a variable first.
///
/// Hadoop ignores a counter whose names hold a comma, so commas become semicolons.
pub fn counter(group: &str, name: &str, amount: i64) {
    let group = one_line(group).replace(',', ";");
    let name = one_line(name).replace(',', ";");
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

/// As [`log`], for Tabmill's own remarks. They may quote names that a stranger chose, so control
/// characters are escaped. A name can then neither drive a terminal nor start a `reporter:` line.
#[doc(hidden)]
pub fn note(line: &str) {
    log(&printable(line.as_bytes()));
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}
