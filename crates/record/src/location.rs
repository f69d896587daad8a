//! Where a line of a task's input stands in the user's file.

use std::fs::File;
use std::io::{self, Read};

use protocol::{LineReader, task};

/// Names the line with this number in the task's input, for an error message.
pub fn locate(line: u64) -> String {
    let Some(uri) = task::input_file() else { return format!("line {line}") };
    let path = uri.strip_prefix("file:");
    let name = path.unwrap_or(&uri);
    let start = task::input_start().unwrap_or(0);
    let earlier = match path {
        _ if start == 0 => Some(0),
        Some(path) if !path.ends_with(".bz2") => lines_before_split(path, start).ok(),
        _ => None,
    };
    match earlier {
        Some(earlier) => format!("{name}, line {}", earlier + line),
        None => format!("{name}, line {line} of the split that starts at byte {start}"),
    }
}

/// A line that starts at or before a split's first byte belongs to an earlier split.
fn lines_before_split(path: &str, start: u64) -> io::Result<u64> {
    let mut lines = LineReader::new(File::open(path)?.take(start + 1));
    while lines.advance()? {}
    Ok(lines.line_number())
}
