//! Looks up a task's file in a pipeline's `$(input.names)` table.
//!
//! The table has a sorted line `URI<TAB>NAME` for each file. It is searched by bisection on disk,
//! as `look` does, since there may be a million files and a task for each.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use protocol::text::{full_uri, push_escaped, push_unescaped};

/// A stretch of the table that is no longer than this is read line by line.
const LINEAR_SEARCH_BYTES: u64 = 4096;

/// The names that the table gives a file: one for each time that the input holds it.
pub fn names_of_input(table: &Path, uri: &str) -> Result<Vec<Vec<u8>>> {
    let uri = full_uri(uri);
    let table = File::open(table).with_context(|| format!("cannot read {}", table.display()))?;
    // The parts of an earlier step are listed by their folder.
    let folder = &uri[..uri.rfind('/').map_or(0, |slash| slash + 1)];
    // The table has the URI as it was typed, and Hadoop may have added a host since.
    for listed in [&uri, &without_host(&uri), folder, &without_host(folder)] {
        let names = look_up(&table, listed)?;
        if !names.is_empty() {
            return Ok(names);
        }
    }
    Ok(Vec::new())
}

/// What the user calls the file at `uri`, by a pipeline's table or else by the URI itself.
pub fn name_of_file(table: Option<&Path>, uri: &str) -> Result<Vec<u8>> {
    let Some(table) = table else { return Ok(uri.strip_prefix("file:").unwrap_or(uri).into()) };
    if table.metadata().is_ok_and(|metadata| metadata.len() == 0) {
        // The file that stands for an empty folder has no name, and no lines either.
        return Ok(Vec::new());
    }
    let mut names = names_of_input(table, uri)?;
    names.pop().with_context(|| format!("{uri} is not among the pipeline's files"))
}

fn without_host(uri: &str) -> String {
    let (scheme, rest) = uri.split_once("://").unwrap_or_default();
    let (_host, path) = rest.split_once('/').unwrap_or_default();
    format!("{scheme}:///{path}")
}

fn look_up(table: &File, uri: &str) -> io::Result<Vec<Vec<u8>>> {
    let mut prefix = Vec::new();
    push_escaped(&mut prefix, uri.as_bytes());
    prefix.push(b'\t');

    let mut names = Vec::new();
    for line in lines_after(table, position_before(table, &prefix)?)? {
        let line = line?;
        if let Some(name) = line.strip_prefix(&prefix[..]) {
            push_unescaped(names.push_mut(Vec::new()), name);
        } else if line > prefix {
            break;
        }
    }
    Ok(names)
}

/// A position shortly before the first line that does not sort below `wanted`.
fn position_before(table: &File, wanted: &[u8]) -> io::Result<u64> {
    let mut low = 0;
    let mut high = table.metadata()?.len();
    while high - low > LINEAR_SEARCH_BYTES {
        let middle = low.midpoint(high);
        match lines_after(table, middle)?.next().transpose()? {
            Some(line) if line.as_slice() < wanted => low = middle,
            _ => high = middle,
        }
    }
    Ok(low)
}

/// The lines from `position` on. Unless that is the table's start, it is taken to be inside a line,
/// whose rest is skipped.
fn lines_after(
    table: &File,
    position: u64,
) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
    let mut reader = BufReader::new(table);
    reader.seek(SeekFrom::Start(position))?;
    if position > 0 {
        reader.skip_until(b'\n')?;
    }
    Ok(reader.split(b'\n'))
}
