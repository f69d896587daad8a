//! Guesses the delimiter and the header of a table as people save it.
//!
//! Both guesses trust the user's names first: a row that has the names of the columns in use is
//! likely the header. Without such a row they go by the shape of the first rows.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use protocol::BOM;

use super::head::{Head, SAMPLE_BLOCK_BYTES, TopRow, top_rows};
use crate::read::batch::Batch;
use crate::read::formats::{Parser, Wanted, w3c};
use crate::read::header::MAX_TITLE_ROWS;
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::read::source::opening;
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

/// Sets the delimiter and the names in `flags`, from the first head that has rows.
pub fn table(heads: &[Head], flags: &mut Reading, used: &[Column]) -> Result<Option<Preamble>> {
    if !flags.table.format().is_delimited() {
        return Ok(None);
    }
    for head in heads {
        let mut trial = flags.clone();
        take_declared_delimiter(head, &mut trial.table);
        let text = head.text(&trial.table).with_context(|| head.file.clone())?;
        if has_no_rows(&text, &trial.table) {
            let needs_names = Layout::new(flags, used)?.has_header && flags.table.columns.is_none();
            ensure!(
                head.is_whole || !needs_names,
                "{} has no whole header in its first MiB; name its columns with --columns",
                head.file
            );
            continue;
        }
        *flags = trial;
        return from_text(&head.file, &text, flags, used);
    }
    Ok(None)
}

/// Comments and directives may be all that a file has, and only its parser would drop those.
fn has_no_rows(text: &[u8], table: &Description) -> bool {
    let is_dropped = |line: &[u8]| match table.format() {
        Format::W3c => line.starts_with(b"#") && !w3c::is_header(line),
        _ => table.comment().is_some_and(|start| line.starts_with_str(start)),
    };
    text.lines().all(|line| line.trim_ascii().is_empty() || is_dropped(line))
}

/// A `sep=` line names the delimiter of a CSV file.
fn take_declared_delimiter(head: &Head, table: &mut Description) {
    if let Some((delimiter, _)) = opening::declared_delimiter(&head.bytes)
        && table.format() == Format::Csv
    {
        table.delimiter.get_or_insert(delimiter);
    }
}

fn from_text(
    file: &str,
    text: &[u8],
    flags: &mut Reading,
    used: &[Column],
) -> Result<Option<Preamble>> {
    let used_names: Vec<_> = flags.named(used).map(str::to_owned).collect();
    if flags.table.format == Some(Format::Csv) && flags.table.delimiter.is_none() {
        flags.table.delimiter = best_delimiter(text, &flags.table, &used_names)?;
    }
    if flags.table.format() == Format::W3c && flags.table.delimiter.is_none() {
        // Exchange has commas where other servers have spaces.
        let first = top_rows(text, &flags.table)?.into_iter().next();
        let has_commas =
            first.is_some_and(|row| matches!(&row.cells.0[..], [name] if name.contains(&b',')));
        flags.table.delimiter = has_commas.then_some(Delimiter::COMMA);
    }
    if !Layout::new(flags, used)?.has_header {
        return Ok(None);
    }

    let rows = top_rows(text, &flags.table)?;
    let top = &rows[..rows.len().min(MAX_TITLE_ROWS + 1)];
    let index = match &flags.table.columns {
        // These names need not be those of any one header.
        Some(_) if flags.table.by_name => return Ok(None),
        _ if flags.table.format() == Format::W3c => 0,
        Some(names) => {
            top.iter().position(|row| row.cells.resembles(names)).with_context(|| {
                format!(
                    "{file} has no header with the names of --columns; if it has none at all, add \
                 --no-header"
                )
            })?
        }
        None => likeliest_header(text, top, &used_names),
    };
    let Some(header) = top.get(index) else { return Ok(None) };
    let line = &text[header.range.clone()];
    ensure!(
        flags.table.format() != Format::W3c || w3c::is_header(line),
        "{file} has no #Fields line above its rows; name the columns with --columns and --no-header"
    );
    flags.table.columns = Some(header.cells.clone());
    if header.range.start == 0 {
        return Ok(None);
    }
    // The sample lacks the byte order mark, and may lack a CR for each LF.
    let min_split = (BOM.len() + 2 * header.range.end) as u64;
    let has_title = !has_no_rows(&text[..header.range.start], &flags.table);
    let remark = has_title.then(|| {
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
    /// Under a wrong delimiter, a first line with quotes is malformed.
    reads_first_line: bool,
    rank: Reverse<usize>,
}

fn best_delimiter(
    text: &[u8],
    table: &Description,
    used_names: &[String],
) -> Result<Option<Delimiter>> {
    let mut fits = Vec::new();
    for (rank, byte) in DELIMITERS.into_iter().enumerate() {
        let trial = Description { delimiter: Some(Delimiter::Byte(byte)), ..table.clone() };
        let rows = top_rows(text, &trial)?;
        let regular_rows = regular_rows(&rows);
        fits.push(Fit {
            finds_names: rows.iter().take(MAX_TITLE_ROWS).any(|row| has_all(row, used_names)),
            regular_rows,
            is_fitting_semicolon: regular_rows > 0 && byte == b';',
            reads_first_line: rows
                .first()
                .is_some_and(|row| text[..row.range.start].trim_ascii().is_empty()),
            rank: Reverse(rank),
        });
    }
    let best = fits.into_iter().max();
    Ok(best.map(|Fit { rank: Reverse(rank), .. }| Delimiter::Byte(DELIMITERS[rank])))
}

/// The number of rows with the most common width above 1, if they are more than half of all.
fn regular_rows(rows: &[TopRow]) -> usize {
    let widths: Vec<_> = rows.iter().map(|row| row.cells.count()).collect();
    let frequency = |width: &usize| widths.iter().filter(|other| *other == width).count();
    let most = widths.iter().filter(|&&width| width > 1).map(frequency).max().unwrap_or(0);
    if 2 * most > rows.len() { most } else { 0 }
}

/// Whether any names are in use, and the row has them all.
fn has_all(row: &TopRow, used_names: &[String]) -> bool {
    !used_names.is_empty() && used_names.iter().all(|name| row.cells.has_once(name))
}

/// The index of the row that is most likely the header.
pub fn likeliest_header(text: &[u8], rows: &[TopRow], used_names: &[String]) -> usize {
    // A reader skips a row as a title only if it has fewer cells filled than the header.
    let is_under_titles = |&index: &usize| {
        rows[..index].iter().all(|title| title.cells.filled() < rows[index].cells.filled())
    };
    let by_shape = header_by_shape(text, rows).filter(is_under_titles);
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
fn header_by_shape(text: &[u8], rows: &[TopRow]) -> Option<usize> {
    let candidates = [first_under_lone_cells(rows), first_full_row_after_blank(text, rows)];
    let wordy = candidates.into_iter().flatten().filter(|&index| has_a_word(&rows[index].cells));
    // The fuller row wins, and of equal ones the higher.
    wordy.max_by_key(|&index| (rows[index].cells.filled(), Reverse(index)))
}

fn first_under_lone_cells(rows: &[TopRow]) -> Option<usize> {
    let is_lone_cell = |cells: &Names| cells.filled() == 1 && !cells.0[0].trim_ascii().is_empty();
    let index = rows.iter().position(|row| !is_lone_cell(&row.cells))?;
    (index > 0).then_some(index)
}

fn first_full_row_after_blank(text: &[u8], rows: &[TopRow]) -> Option<usize> {
    let fullest = rows.iter().map(|row| row.cells.filled()).max()?;
    (1..rows.len()).find(|&index| {
        // Blank rows are not in the sample, so one shows as more than a line break between two.
        let gap = text.get(rows[index - 1].range.end..rows[index].range.start).unwrap_or_default();
        let follows_blank = gap.replace("\r\n", "\n").len() > 1;
        follows_blank && rows[index].cells.filled() == fullest
    })
}

/// A row of nothing but numbers is data.
fn has_a_word(Names(cells): &Names) -> bool {
    cells.iter().any(|cell| Decimal::parse(cell, b'.').is_err())
}

/// Whether the text of a head has a line break inside a field, at which a split could start.
pub fn has_line_break_in_field(text: &[u8], table: &Description) -> Result<bool> {
    let mut parser = Parser::new(table)?;
    let mut batch = Batch::default();
    let mut rest = text;
    while !rest.is_empty() {
        let after_block = rest.get(SAMPLE_BLOCK_BYTES..).and_then(|after| after.find_byte(b'\n'));
        let block =
            rest.split_off(..after_block.map_or(rest.len(), |lf| SAMPLE_BLOCK_BYTES + lf + 1));
        let block = block.expect("it ends within the rest");
        parser.parse(block, Wanted::All, &mut batch)?;
        if parser.is_inside_field()
            || batch.all(block).iter().any(|row| row.line().find_byte(b'\n').is_some())
        {
            return Ok(true);
        }
    }
    Ok(false)
}
