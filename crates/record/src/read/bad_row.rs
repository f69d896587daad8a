//! The error for a row that cannot be used, and the hint that its message may end in.

use std::fmt;

use anyhow::Error;
use bstr::ByteSlice;

use crate::table::format::Format;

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

/// The end of a message about a line that did not fall into fields, and so may be in another format
/// than it was read in.
pub fn format_hint(read_as: Format, line: &[u8]) -> &'static str {
    let has = |text: &str| line.contains_str(text);
    match read_as {
        Format::Jsonl => "",
        _ if line.starts_with(b"{") => "; this looks like JSON, so add --format jsonl",
        Format::AccessLog => "; for a log of another form, add --log-format",
        _ if has("] \"") => "; this looks like an access log, so add --format access-log",
        Format::Tsv if has(",") || has(";") => "; this looks like CSV, so add --format csv",
        _ => "; if something else parts its fields, name it with --delimiter",
    }
}
