//! The keys of the lines that carry a sketch, and the lines for the chunks of its filter.
//!
//! The [pattern's introduction](super) shows all of these lines.

use std::io::{self, Read};

use anyhow::{Context, Result};
use protocol::{Group, Output};
use record::parse_count;

use super::counting_filter::{Counter, CountingFilter};

pub const EXCESS: &[u8] = b"!excess";
pub const FLOOR: &[u8] = b"!floor";
pub const ROWS: &[u8] = b"!rows";
/// Comes before the number of a chunk.
const CHUNK: &str = "#";

/// Writes the line for one chunk of a filter, unless all of its counters are 0.
pub fn write_chunk(
    filter: &CountingFilter<impl Counter>,
    chunk: usize,
    output: &mut Output,
) -> io::Result<()> {
    let mut counters = Vec::new();
    filter.write_chunk(chunk, &mut counters);
    if !counters.is_empty() {
        output.pair(format!("{CHUNK}{chunk:02}").as_bytes(), &counters)?;
    }
    Ok(())
}

/// Adds all lines for one chunk to `filter`, and returns the number of the chunk.
pub fn add_chunks(filter: &mut CountingFilter<u64>, lines: &mut Group<impl Read>) -> Result<usize> {
    const FOREIGN: &str = "the input is not from `mr-frequent map`";
    let number = lines.key().strip_prefix(CHUNK.as_bytes()).context(FOREIGN)?;
    let chunk = parse_count(number).context(FOREIGN)? as usize;
    while let Some(counters) = lines.next_value()? {
        filter.add_chunk(chunk, counters).context(FOREIGN)?;
    }
    Ok(chunk)
}
