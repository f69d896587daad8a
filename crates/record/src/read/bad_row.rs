//! The error for a row that cannot be used.

use std::fmt;

use anyhow::Error;

/// The only kind of error that `--max-bad` may skip. The reader adds the file and the line.
#[derive(Debug)]
pub struct BadRow {
    pub problem: String,
    /// Whether a word stood where a number or a time should, as it would in a header.
    pub is_word: bool,
}

impl BadRow {
    pub fn error(problem: String) -> Error {
        Error::new(BadRow { problem, is_word: false })
    }
}

impl fmt::Display for BadRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl std::error::Error for BadRow {}
