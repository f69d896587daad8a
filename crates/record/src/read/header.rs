//! Finds the header at the start of a file, under a title if there is one.

use std::io::Read;

use anyhow::{Context, Error, Result, anyhow, bail};
use protocol::LineReader;

use super::batch::Batch;
use super::formats::{Parser, Wanted};
use super::location::{line_number, locate};
use super::rows::Row;
use crate::table::names::Names;

/// How many rows may stand above a header, as its title.
pub const MAX_TITLE_ROWS: usize = 20;

pub struct Header {
    pub names: Names,
    /// The number of lines up to the header's end.
    pub lines: u64,
    /// The whole lines that were read beyond the header, which the input will not give again.
    pub rest: Vec<u8>,
}

/// A row's fields, taken as names.
pub fn names(row: &Row) -> Names {
    Names(row.fields().map(<[u8]>::to_vec).collect())
}

/// Reads past a file's header, or returns `None` if the file has no whole row.
///
/// The header is the row that has the `expected` names. If none are known yet, it is the first row.
pub fn read(
    input: &mut LineReader<impl Read>,
    parser: &mut Parser,
    expected: Option<&Names>,
) -> Result<Option<Header>> {
    let mut text = Vec::new();
    let mut batch = Batch::default();
    // Each round parses from the file's start again. The first block nearly always has the header.
    while let Some(block) = parser.next_block(input)? {
        text.extend_from_slice(block);
        parser.reset();
        parser.parse(&text, Wanted::All, &mut batch)?;
        let top: Vec<Row> = batch.filled_rows(&text).take(MAX_TITLE_ROWS + 1).collect();
        for row in &top {
            if is_header(&names(row), expected).with_context(|| locate_row(&text, row))? {
                parser.reset();
                return Ok(Some(header_at(row, &text)));
            }
        }
        if top.len() > MAX_TITLE_ROWS {
            break;
        }
        if let Some(malformed) = batch.malformed.first() {
            bail!("{}: {}", locate(line_number(&text, malformed.position)), malformed.problem);
        }
    }
    // All rows so far looked like a title, so the first of them should have been the header.
    if let Some(first) = batch.filled_rows(&text).next()
        && let Some(expected) = expected
    {
        return Err(mismatch(&names(&first), expected).context(locate_row(&text, &first)));
    }
    Ok(None)
}

/// Whether `row` is the header, or else a title, which has fewer cells filled. Any other row is an
/// error.
fn is_header(row: &Names, expected: Option<&Names>) -> Result<bool> {
    let Some(expected) = expected else { return Ok(true) };
    if row.resembles(expected) {
        Ok(true)
    } else if row.is_reordering_of(expected) {
        bail!(
            "its columns stand in another order than the first file's: {}, not {}; put each file \
             in one order with `tabmill run filter --select`",
            row.listed(),
            expected.listed()
        )
    } else if row.filled() < expected.filled() {
        Ok(false)
    } else {
        Err(mismatch(row, expected))
    }
}

fn header_at(row: &Row, text: &[u8]) -> Header {
    let end = row.line_range().end;
    let rest = match &text[end..] {
        [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
        [] => &[],
    };
    Header { names: names(row), lines: line_number(text, end), rest: rest.to_vec() }
}

fn locate_row(text: &[u8], row: &Row) -> String {
    locate(line_number(text, row.line_range().start))
}

fn mismatch(row: &Names, expected: &Names) -> Error {
    anyhow!(
        "it starts with {}, but every file must have the first one's header: {}",
        row.listed(),
        expected.listed()
    )
}
