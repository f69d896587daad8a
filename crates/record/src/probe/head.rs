//! The start of a file, and its end, as the steps of a probe look at them.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use anyhow::Result;
use protocol::{BOM, LineReader, whole_lines};

use crate::read::arranger::Arranger;
use crate::read::batch::Batch;
use crate::read::formats::{Parser, Wanted};
use crate::read::source::Source;
use crate::table::description::Description;
use crate::table::names::Names;

/// This much of a file's start nearly always holds a file's header.
pub const GLANCE_BYTES: u64 = 4 << 10;

/// A head is read in blocks of this size. Fresh memory for larger ones would cost more than they save.
pub const SAMPLE_BLOCK_BYTES: usize = 16 << 10;

/// How much of a head a guess parses, and how many of its rows the guess rests on.
const GUESS_BYTES: usize = 128 << 10;
const GUESS_ROWS: usize = 100;

#[derive(Clone)]
pub struct Head {
    /// What the user calls the file.
    pub file: String,
    /// The file's first lines as they are stored, but without a UTF-8 byte order mark.
    pub bytes: Vec<u8>,
    pub has_bom: bool,
    /// Whether those are all of its lines.
    pub is_whole: bool,
    /// The file's last lines, if it is not whole and they could be had.
    pub tail: Vec<u8>,
}

impl Head {
    /// Reads at most `limit` bytes.
    pub fn read(file: &str, source: impl Read, limit: u64) -> io::Result<Head> {
        let mut bytes = Vec::with_capacity(limit as usize);
        let is_whole = (source.take(limit).read_to_end(&mut bytes)? as u64) < limit;
        if !is_whole && let Some(end) = whole_lines(&bytes) {
            bytes.truncate(end);
        }
        let has_bom = bytes.starts_with(BOM);
        if has_bom {
            bytes.drain(..BOM.len());
        }
        if is_whole {
            // The heads of thousands of small files may be held at once.
            bytes.shrink_to_fit();
        }
        Ok(Head { file: file.to_owned(), bytes, has_bom, is_whole, tail: Vec::new() })
    }

    /// The description under which to read the head. Unless that is the whole file, it has no footer.
    pub fn described_by(&self, table: &Description) -> Description {
        Description { skip_footer: table.skip_footer.filter(|_| self.is_whole), ..table.clone() }
    }

    /// The text that the table's parser gets of the head: decoded, and with an empty line in the
    /// place of each that is dropped.
    pub fn text(&self, table: &Description) -> Result<Cow<'_, [u8]>> {
        text_of(&self.bytes, &self.described_by(table), true)
    }

    /// The same of the tail. It is empty if the tail cannot be read.
    pub fn tail_text(&self, table: &Description) -> Cow<'_, [u8]> {
        text_of(&self.tail, table, false).unwrap_or_default()
    }
}

/// The text of a clean file is its bytes, so it is copied only once it differs from them.
fn text_of<'a>(bytes: &'a [u8], table: &Description, has_start: bool) -> Result<Cow<'a, [u8]>> {
    let blocks = Parser::new(table)?.blocks();
    let mut lines = LineReader::with_capacity(SAMPLE_BLOCK_BYTES, bytes);
    let mut source = Source::new(&mut lines, table, blocks, has_start);
    let mut text = Cow::Borrowed(&bytes[..0]);
    while let Some(block) = source.next_block()? {
        match text {
            Cow::Borrowed(same) if bytes[same.len()..].starts_with(block) => {
                text = Cow::Borrowed(&bytes[..same.len() + block.len()]);
            }
            _ => text.to_mut().extend_from_slice(block),
        }
    }
    Ok(text)
}

/// A row at the top of a file, which may yet turn out to be a title or the header.
pub struct TopRow {
    pub cells: Names,
    /// Where the row's line lies in the head's [text](Head::text).
    pub range: Range<usize>,
}

/// The first rows of a head's text that are not empty. A format that has no delimiter gives none.
pub fn top_rows(text: &[u8], table: &Description) -> Result<Vec<TopRow>> {
    if !table.format().is_delimited() {
        return Ok(Vec::new());
    }
    // Mostly a small start has enough rows.
    let rows = rows_within(SAMPLE_BLOCK_BYTES, text, table)?;
    if rows.len() == GUESS_ROWS || text.len() <= SAMPLE_BLOCK_BYTES {
        Ok(rows)
    } else {
        rows_within(GUESS_BYTES, text, table)
    }
}

fn rows_within(bytes: usize, text: &[u8], table: &Description) -> Result<Vec<TopRow>> {
    // The lines that were dropped are still there as empty ones, and must not use up the share.
    let empty_lines = text.len() - text.trim_ascii_start().len();
    let mut start = &text[..text.len().min(empty_lines + bytes)];
    if table.comment().is_some() {
        start = text;
    } else if start.len() < text.len() {
        start = &text[..whole_lines(start).unwrap_or(text.len())];
    }
    let mut batch = Batch::default();
    Parser::new(table)?.parse(start, Wanted::All, &mut batch)?;
    let arranger = Arranger::new(table);
    let rows = batch.filled_rows(start).take(GUESS_ROWS);
    Ok(rows.map(|row| TopRow { cells: arranger.names_in(&row), range: row.line_range() }).collect())
}
