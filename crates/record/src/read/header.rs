//! Finds the header at the start of a file, under a title if there is one.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use protocol::MAX_LINE_BYTES;
use protocol::text::excerpt;

use super::batch::Batch;
use super::formats::{Wanted, w3c};
use super::layout::Layout;
use super::location::{line_number, locate};
use super::rows::Row;
use super::source::Source;
use crate::table::format::Format;
use crate::table::names::Names;

/// How many rows may stand above a header, as its title.
pub const MAX_TITLE_ROWS: usize = 20;

pub struct Header {
    /// The number of lines up to the header's end.
    pub lines: u64,
    /// The whole lines that were read beyond the header, which the source will not give again.
    pub rest: Vec<u8>,
}

/// Reads past a file's header and tells the layout of it. Returns `None` if the file has no whole
/// row.
///
/// The header is the row that has the layout's names. If it has none yet, it is the first row.
pub fn read(source: &mut Source<impl Read>, layout: &mut Layout) -> Result<Option<Header>> {
    let mut start = Start::default();
    let mut batch = Batch::default();
    // Each round parses `text` from its start again. The first block nearly always has the header.
    while start.read_more(source)? {
        layout.parser.reset();
        layout.parser.parse(&start.text, Wanted::All, &mut batch)?;
        let top: Vec<Row> = batch.filled_rows(&start.text).take(MAX_TITLE_ROWS + 1).collect();
        let names: Vec<Names> = top.iter().map(|row| layout.arranger.names_in(row)).collect();
        // A malformed line may be a title, but only the names can show that it is not the header.
        if let Some(malformed) = batch.malformed.first()
            && layout.names.is_none()
            && top.first().is_none_or(|row| row.line_range().start > malformed.position)
        {
            break;
        }
        if let Some(index) = position(&names, layout) {
            return start.take_header(&top[index], layout).map(Some);
        }
        if top.len() + batch.malformed.len() > MAX_TITLE_ROWS {
            break;
        }
        // A long run of skipped lines or comments is not to be held.
        if top.is_empty() && batch.malformed.is_empty() && !layout.parser.is_inside_field() {
            start.earlier_lines += batch.lines;
            start.text.clear();
            batch = Batch::default();
        }
    }
    // All rows so far looked like a title, so the first of them should have been the header.
    if let Some(malformed) = batch.malformed.first() {
        bail!("{}: {}", start.locate(malformed.position), malformed.problem);
    }
    let first = batch.filled_rows(&start.text).next();
    first.map(|row| start.take_header(&row, layout)).transpose()
}

/// The index of the header among a file's first rows, or `None` if they may all be a title.
///
/// A title has fewer cells filled than the header. The row that is found may yet have wrong names.
fn position(rows: &[Names], layout: &Layout) -> Option<usize> {
    let Some(table) = layout.names.as_ref().filter(|_| layout.format != Format::W3c) else {
        return (!rows.is_empty()).then_some(0);
    };
    if layout.flags.table.by_name {
        // A header may have few of the names, and a title may happen to be one of them.
        let filled = |&index: &usize| (rows[index].filled(), std::cmp::Reverse(index));
        let is_under_titles = |&index: &usize| {
            rows[..index].iter().all(|title| title.filled() < rows[index].filled())
        };
        let known = (0..rows.len()).filter(|&index| rows[index].beyond(table).count() == 0);
        return known.filter(is_under_titles).max_by_key(filled);
    }
    rows.iter().position(|row| row.filled() >= table.filled())
}

/// The text from the first row of a file on.
#[derive(Default)]
struct Start {
    text: Vec<u8>,
    /// The number of the lines before it, none of which is a row.
    earlier_lines: u64,
}

impl Start {
    /// Doubles the text, so that parsing it again each time takes linear time in all. Returns false
    /// if the file has no more.
    fn read_more(&mut self, source: &mut Source<impl Read>) -> Result<bool> {
        let earlier = self.text.len();
        ensure!(
            earlier <= MAX_LINE_BYTES,
            "{}: no header ends within the limit of {} MiB; is a closing quote missing?",
            self.locate(0),
            MAX_LINE_BYTES >> 20
        );
        while self.text.len() <= (2 * earlier).min(MAX_LINE_BYTES)
            && let Some(block) =
                source.next_block().with_context(|| self.locate(self.text.len()))?
        {
            self.text.extend_from_slice(block);
        }
        Ok(self.text.len() > earlier)
    }

    fn take_header(&self, row: &Row, layout: &mut Layout) -> Result<Header> {
        let line = row.line_range();
        set_header(row, layout).with_context(|| self.locate(line.start))?;
        layout.parser.reset();
        let rest = match &self.text[line.end..] {
            [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => &[],
        };
        Ok(Header { lines: self.line_at(line.end), rest: rest.to_vec() })
    }

    fn line_at(&self, position: usize) -> u64 {
        self.earlier_lines + line_number(&self.text, position)
    }

    fn locate(&self, position: usize) -> String {
        locate(self.line_at(position))
    }
}

fn set_header(row: &Row, layout: &mut Layout) -> Result<()> {
    ensure!(
        layout.format != Format::W3c || w3c::is_header(row.line()),
        "no #Fields line stands above {}; name the columns with --columns and --no-header",
        excerpt(row.line())
    );
    let own = layout.arranger.names_in(row);
    let table = layout.names.get_or_insert_with(|| own.clone());
    layout.arranger.set_header(own, table)
}
