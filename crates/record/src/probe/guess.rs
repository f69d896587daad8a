//! Guesses the delimiter and the header of a table as people save it.
//!
//! Both guesses trust the user's names first: a row that has the names of the columns in use is
//! likely the header. Without such a row they go by the shape of the first rows.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::BOM;
use protocol::report::note;

use super::head::{SampledRow, first_rows};
use crate::read::batch::Batch;
use crate::read::formats::{Parser, Wanted};
use crate::read::header::MAX_TITLE_ROWS;
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::format::{Delimiter, Format};
use crate::table::names::Names;
use crate::value::number::Decimal;

/// The delimiters that a CSV file may have. Of two that fit equally well, the earlier is taken.
const DELIMITERS: [u8; 4] = *b",;\t|";

/// What follows from anything that stands above a header.
pub struct Preamble {
    /// The least size of a split that holds the header too.
    pub min_split: u64,
    /// What to tell the user, if rows were taken for a title.
    pub remark: Option<String>,
}

/// Sets the delimiter and the names in `flags`, from the head of a file.
pub fn table(
    file: &str,
    head: &[u8],
    flags: &mut Reading,
    used: &[Column],
) -> Result<Option<Preamble>> {
    let used_names: Vec<_> = flags.named(used).map(str::to_owned).collect();
    if flags.table.format == Some(Format::Csv) && flags.table.delimiter.is_none() {
        flags.table.delimiter = best_delimiter(head, &flags.table, &used_names)?;
    }
    if !Layout::new(flags, used)?.has_header {
        return Ok(None);
    }

    let rows = first_rows(head, &flags.table)?;
    let top = &rows[..rows.len().min(MAX_TITLE_ROWS + 1)];
    let index = match &flags.table.columns {
        Some(names) => {
            top.iter().position(|row| row.cells.resembles(names)).with_context(|| {
                format!(
                    "{file} has no header with the names of --columns; if it has none at all, add \
                 --no-header"
                )
            })?
        }
        None => likeliest_header(head, top, &used_names),
    };
    let Some(header) = top.get(index) else { return Ok(None) };
    flags.table.columns = Some(header.cells.clone());
    if header.range.start == 0 {
        return Ok(None);
    }
    // The sample lacks the byte order mark, and may lack a CR for each LF.
    let min_split = (BOM.len() + 2 * header.range.end) as u64;
    let remark = (index > 0).then(|| {
        let names = header.cells.listed();
        format!("{file}: the header is taken to be {names}, and what stands above it a title")
    });
    Ok(Some(Preamble { min_split, remark }))
}

/// How well a delimiter fits a sample. Earlier fields count for more, and the greatest fit wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Whether a row near the top then has the names that are in use.
    finds_names: bool,
    /// The number of rows of the usual width, or 0 if that is not most of them.
    regular_rows: usize,
    /// Where both fit, commas are more likely to be inside the fields than semicolons are.
    is_fitting_semicolon: bool,
    rank: Reverse<usize>,
}

fn best_delimiter(
    head: &[u8],
    table: &Description,
    used_names: &[String],
) -> Result<Option<Delimiter>> {
    let mut fits = Vec::new();
    for (rank, byte) in DELIMITERS.into_iter().enumerate() {
        let trial = Description { delimiter: Some(Delimiter(byte)), ..table.clone() };
        let rows = first_rows(head, &trial)?;
        let regular_rows = regular_rows(&rows);
        fits.push(Fit {
            finds_names: rows.iter().take(MAX_TITLE_ROWS).any(|row| has_all(row, used_names)),
            regular_rows,
            is_fitting_semicolon: regular_rows > 0 && byte == b';',
            rank: Reverse(rank),
        });
    }
    let best = fits.into_iter().max();
    Ok(best.map(|Fit { rank: Reverse(rank), .. }| Delimiter(DELIMITERS[rank])))
}

/// The number of rows with the most common width above 1, if they are more than half of all.
fn regular_rows(rows: &[SampledRow]) -> usize {
    let widths: Vec<_> = rows.iter().map(|row| row.cells.count()).collect();
    let frequency = |width: &usize| widths.iter().filter(|other| *other == width).count();
    let most = widths.iter().filter(|&&width| width > 1).map(frequency).max().unwrap_or(0);
    if 2 * most > rows.len() { most } else { 0 }
}

/// Whether any names are in use, and the row has them all.
fn has_all(row: &SampledRow, used_names: &[String]) -> bool {
    !used_names.is_empty() && used_names.iter().all(|name| row.cells.find(name).is_ok())
}

/// The index of the row that is most likely the header.
fn likeliest_header(head: &[u8], rows: &[SampledRow], used_names: &[String]) -> usize {
    // A reader skips a row as a title only if it has fewer cells filled than the header.
    let is_under_titles = |&index: &usize| {
        rows[..index].iter().all(|title| title.cells.filled() < rows[index].cells.filled())
    };
    let by_shape = header_by_shape(head, rows).filter(is_under_titles);
    // This comes first because a title may happen to be the name of the one column in use.
    if let Some(index) = by_shape
        && has_all(&rows[index], used_names)
    {
        return index;
    }
    let by_name = rows.iter().position(|row| has_all(row, used_names)).filter(is_under_titles);
    by_name.or(by_shape).unwrap_or(0)
}

/// The row under a title, if there seems to be one. A title is rows of one cell at the left, or
/// else is set off by a blank row.
fn header_by_shape(head: &[u8], rows: &[SampledRow]) -> Option<usize> {
    let candidates = [first_under_lone_cells(rows), first_full_row_after_blank(head, rows)];
    let wordy = candidates.into_iter().flatten().filter(|&index| has_a_word(&rows[index].cells));
    // The fuller row wins, and of equal ones the higher.
    wordy.max_by_key(|&index| (rows[index].cells.filled(), Reverse(index)))
}

fn first_under_lone_cells(rows: &[SampledRow]) -> Option<usize> {
    let is_lone_cell = |cells: &Names| cells.filled() == 1 && !cells.0[0].trim_ascii().is_empty();
    let index = rows.iter().position(|row| !is_lone_cell(&row.cells))?;
    (index > 0).then_some(index)
}

fn first_full_row_after_blank(head: &[u8], rows: &[SampledRow]) -> Option<usize> {
    let fullest = rows.iter().map(|row| row.cells.filled()).max()?;
    (1..rows.len()).find(|&index| {
        // Blank rows are not in the sample, so one shows as more than a line break between two.
        let gap = head.get(rows[index - 1].range.end..rows[index].range.start).unwrap_or_default();
        let follows_blank = gap.replace("\r\n", "\n").len() > 1;
        follows_blank && rows[index].cells.filled() == fullest
    })
}

/// A row of nothing but numbers is data.
fn has_a_word(Names(cells): &Names) -> bool {
    cells.iter().any(|cell| Decimal::parse(cell, b'.').is_err())
}

/// Whether the head of a CSV file has a line break inside quotes, at which a split could start.
pub fn has_quoted_line_break(head: &[u8], table: &Description) -> Result<bool> {
    let mut parser = Parser::new(table)?;
    let mut batch = Batch::default();
    parser.parse(head, Wanted::All, &mut batch)?;
    Ok(parser.is_inside_quotes() || batch.all(head).iter().any(|row| row.line().contains(&b'\n')))
}

/// Warns if rows that were read as TSV look like CSV. Column 1 of such a file is its whole line,
/// which no mapper could take for an error.
pub fn warn_of_csv(rows: &[SampledRow]) {
    let is_like_csv = |row: &SampledRow| matches!(&row.cells.0[..], [line] if line.contains(&b','));
    if rows.len() > 1 && rows.iter().all(is_like_csv) {
        note(
            "warning: the input is read as TSV but has commas and no tabs; if it is CSV, add \
             --format csv",
        );
    }
}
