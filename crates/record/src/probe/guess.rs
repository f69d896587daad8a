//! Guesses the delimiter and the header of a table as people save it.

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use protocol::report::note;

use crate::read::batch::Batch;
use crate::read::formats::{Parser, Wanted};
use crate::read::header::{self, MAX_TITLE_ROWS};
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::Column;
use crate::table::format::{Delimiter, Format};
use crate::table::names::Names;

const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 256 << 10;

/// A row's cells, and where it lies in its file.
type Sampled = (Names, std::ops::Range<usize>);

/// Sets the delimiter and the names in `flags`. Returns where the header ends, under a title.
pub fn table(file: &str, head: &[u8], flags: &mut Reading, used: &[Column]) -> Result<Option<u64>> {
    let wanted: Vec<_> = flags.named(used).map(str::to_owned).collect();
    let has_wanted =
        |row: &Names| !wanted.is_empty() && wanted.iter().all(|name| row.find(name).is_ok());
    if flags.table.format == Some(Format::Csv) && flags.table.delimiter.is_none() {
        let mut scores = Vec::new();
        for (rank, delimiter) in DELIMITERS.into_iter().enumerate() {
            let mut trial = flags.clone();
            trial.table.delimiter = Some(Delimiter(delimiter));
            let rows = first_rows(head, &trial)?;
            let is_named = rows.iter().take(MAX_TITLE_ROWS).any(|(row, _)| has_wanted(row));
            // Where both fit, commas are more likely to be inside the fields than semicolons.
            let regular =
                Some(regular_rows(&rows)).filter(|regular| 2 * regular > rows.len()).unwrap_or(0);
            scores.push((
                is_named,
                regular,
                regular > 0 && delimiter == b';',
                std::cmp::Reverse(rank),
                delimiter,
            ));
        }
        flags.table.delimiter = scores.iter().max().map(|&(.., delimiter)| Delimiter(delimiter));
    }
    if !Layout::new(flags, used)?.has_header {
        return Ok(None);
    }
    let rows = first_rows(head, flags)?;
    let top = &rows[..rows.len().min(MAX_TITLE_ROWS + 1)];
    let is_under_titles = |&index: &usize| {
        top[..index].iter().all(|(title, _)| title.filled() < top[index].0.filled())
    };
    let by_shape = by_shape(head, top).filter(is_under_titles);
    // A title may happen to be the name of the one column in use.
    let by_name = by_shape
        .filter(|&index| has_wanted(&top[index].0))
        .or(top.iter().position(|(row, _)| has_wanted(row)).filter(is_under_titles));
    let given = flags
        .table
        .columns
        .as_ref()
        .map(|names| top.iter().position(|(row, _)| row.resembles(names)));
    ensure!(
        given != Some(None),
        "{file} has no header with the names of --columns; if it has none at all, add --no-header"
    );
    let index = given.flatten().or(by_name).or(by_shape).unwrap_or(0);
    let Some((names, place)) = rows.get(index) else { return Ok(None) };
    if index > 0 {
        note(&format!(
            "{file}: the header is taken to be {}, and what stands above it a title",
            names.listed()
        ));
    }
    flags.table.columns = Some(names.clone());
    // With room for a mark at the start, and for the CRs that `first_rows` may have dropped.
    Ok((place.start > 0).then_some(2 * place.end as u64 + 3))
}

/// A title is one cell at the left, or else is set off by a blank row.
fn by_shape(head: &[u8], rows: &[Sampled]) -> Option<usize> {
    let width = rows.iter().map(|(row, _)| row.filled()).max()?;
    let is_lone = |row: &Names| row.filled() == 1 && !row.0[0].trim_ascii().is_empty();
    let after_blank = (1..rows.len()).find(|&index| {
        let between = head.get(rows[index - 1].1.end..rows[index].1.start).unwrap_or_default();
        between.replace("\r\n", "\n").len() > 1 && rows[index].0.filled() == width
    });
    let is_wordy = |&index: &usize| {
        rows[index].0.0.iter().any(|cell| crate::value::number::Decimal::parse(cell, b'.').is_err())
    };
    let below_lone = rows.iter().position(|(row, _)| !is_lone(row)).filter(|&index| index > 0);
    below_lone
        .into_iter()
        .chain(after_blank)
        .filter(is_wordy)
        .max_by_key(|&index| (rows[index].0.filled(), std::cmp::Reverse(index)))
}

/// How many rows have the most common width above 1.
fn regular_rows(rows: &[Sampled]) -> usize {
    let as_wide = |width: usize| rows.iter().filter(|(row, _)| row.0.len() == width).count();
    rows.iter()
        .map(|(row, _)| row.0.len())
        .filter(|&width| width > 1)
        .map(as_wide)
        .max()
        .unwrap_or(0)
}

pub fn first_rows(head: &[u8], flags: &Reading) -> Result<Vec<Sampled>> {
    let (mut layout, mut batch) = (Layout::new(flags, &[])?, Batch::default());
    if !layout.format.is_delimited() {
        return Ok(Vec::new());
    }
    let head = &head[..head.len().min(SAMPLE_BYTES)];
    let block = if layout.format == Format::Csv { head.to_vec() } else { clean_lines(head) };
    layout.parser.parse(&block, Wanted::All, &mut batch)?;
    let rows = batch.rows(&block).filter(|row| !row.line().is_empty()).take(SAMPLE_ROWS);
    Ok(rows
        .map(|row| (header::names(&row), row.position()..row.position() + row.line().len()))
        .collect())
}

/// Each line ending in one LF.
pub fn clean_lines(head: &[u8]) -> Vec<u8> {
    let mut lines = head.replace("\r\n", "\n").replace("\r", "\n");
    lines.extend((!lines.ends_with(b"\n")).then_some(b'\n'));
    lines
}

pub fn has_quoted_line_break(head: &[u8], delimiter: u8) -> Result<bool> {
    let (mut parser, mut batch) = (Parser::csv(delimiter), Batch::default());
    parser.parse(head, Wanted::All, &mut batch)?;
    Ok(parser.is_inside_quotes()
        || batch.rows(head).any(|row| memchr::memchr(b'\n', row.line()).is_some()))
}

/// Column 1 of such a file is its whole line, which no mapper could take for an error.
pub fn warn_of_csv(rows: &[Sampled]) {
    let is_like_csv = |(row, _): &Sampled| matches!(&row.0[..], [line] if line.contains(&b','));
    if rows.len() > 1 && rows.iter().all(is_like_csv) {
        note(
            "warning: the input is read as TSV but has commas and no tabs; if it is CSV, add --format csv",
        );
    }
}
