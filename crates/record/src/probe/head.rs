//! Parses the start of a file, for the steps of a probe to look at.

use std::ops::Range;

use anyhow::Result;
use bstr::ByteSlice;

use crate::read::batch::Batch;
use crate::read::formats::{Parser, Wanted};
use crate::read::header;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Names;

/// How much of a head is parsed for a sample, and how many of its rows a guess rests on.
const SAMPLE_BYTES: usize = 256 << 10;
const SAMPLE_ROWS: usize = 100;

pub struct SampledRow {
    /// They are held as names, since any row may turn out to be the header.
    pub cells: Names,
    /// Where the row's line lies in the [block](sample_block).
    pub range: Range<usize>,
}

/// The first rows that are not empty. A format that has no delimiter gives none.
pub fn first_rows(head: &[u8], table: &Description) -> Result<Vec<SampledRow>> {
    if !table.format().is_delimited() {
        return Ok(Vec::new());
    }
    let block = sample_block(head, table.format());
    let mut batch = Batch::default();
    Parser::new(table)?.parse(&block, Wanted::All, &mut batch)?;
    let rows = batch.filled_rows(&block).take(SAMPLE_ROWS);
    Ok(rows.map(|row| SampledRow { cells: header::names(&row), range: row.line_range() }).collect())
}

/// The start of a head, as a block that this format's parser takes.
pub fn sample_block(head: &[u8], format: Format) -> Vec<u8> {
    let start = &head[..head.len().min(SAMPLE_BYTES)];
    if format == Format::Csv { start.to_vec() } else { with_plain_endings(start) }
}

/// Ends each line in one LF, as the line reader would.
pub fn with_plain_endings(text: &[u8]) -> Vec<u8> {
    let mut lines = text.replace("\r\n", "\n").replace("\r", "\n");
    if !lines.ends_with(b"\n") {
        lines.push(b'\n');
    }
    lines
}
