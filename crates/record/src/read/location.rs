//! Which of the user's files a task reads, and where in it a line stands.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use protocol::text::{full_uri, push_escaped, push_unescaped};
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

/// The names that a pipeline's `$(input.names)` table gives a task's file: one for each time
/// that the input holds it.
pub fn names_of_input(table: &Path, uri: &str) -> Result<Vec<Vec<u8>>> {
    let uri = full_uri(uri);
    let file = File::open(table).with_context(|| format!("cannot read {}", table.display()))?;
    // A URI that was typed without a host has one by now.
    let (scheme, rest) = uri.split_once("://").unwrap_or_default();
    let without_host = format!("{scheme}:///{}", rest.split_once('/').unwrap_or_default().1);
    let names = look_up(&file, &uri)?;
    Ok(if names.is_empty() { look_up(&file, &without_host)? } else { names })
}

/// A binary search, since there may be a million files and a task for each.
fn look_up(table: &File, uri: &str) -> io::Result<Vec<Vec<u8>>> {
    let mut wanted = Vec::new();
    push_escaped(&mut wanted, uri.as_bytes());
    wanted.push(b'\t');
    let lines_after = |position: u64| {
        let mut reader = BufReader::new(table);
        reader.seek(SeekFrom::Start(position))?;
        io::Result::Ok(reader.split(b'\n').skip(usize::from(position > 0)))
    };
    let (mut low, mut high) = (0, table.metadata()?.len());
    while high - low > 4096 {
        let middle = low.midpoint(high);
        match lines_after(middle)?.next().transpose()? {
            Some(line) if line < wanted => low = middle,
            _ => high = middle,
        }
    }
    let mut names = Vec::new();
    for line in lines_after(low)? {
        match line? {
            line if line.starts_with(&wanted) => {
                push_unescaped(names.push_mut(Vec::new()), &line[wanted.len()..])
            }
            line if line > wanted => break,
            _ => {}
        }
    }
    Ok(names)
}
