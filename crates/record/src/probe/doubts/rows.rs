//! Doubts whether all that is read as a row is one, and whether the header is the header.

use bstr::ByteSlice;
use protocol::text::excerpt;

use super::cells::{is_quantity, look_like_header};
use super::footer;
use super::sheet::{Sheet, SheetRow};
use crate::probe::head::top_rows;
use crate::read::header::MAX_TITLE_ROWS;
use crate::read::hints::looks_like_comment;
use crate::read::location::line_number;
use crate::table::format::Format;
use crate::table::names::Names;

pub const DOUBTS: [fn(&Sheet) -> Option<String>; 6] =
    [comment, title, header, footer::total, footer::remark, undecoded_lines];

fn comment(sheet: &Sheet) -> Option<String> {
    // A plain text is a table of one column, whose lines may start with anything.
    let is_table = sheet.usual_width() > 1 || sheet.table().header;
    let has_delimiters = matches!(sheet.format(), Format::Tsv | Format::Csv);
    if sheet.given.comment.is_some() || !has_delimiters || !is_table {
        return None;
    }
    let (line, role) = match comment_as_header(sheet) {
        Some(line) => (line, "the header"),
        None => (comment_as_row(sheet)?, "a row"),
    };
    let start = if line.starts_with(b"#") { &line[..1] } else { line[..2].trim_ascii() };
    Some(format!(
        "{} is read as {role}; if it is a comment, add --comment '{}'",
        excerpt(&line),
        start.as_bstr()
    ))
}

/// Some programs do write their header after a `#`. Then the row after it is plainly data.
fn comment_as_header(sheet: &Sheet) -> Option<Vec<u8>> {
    let names = sheet.header()?;
    let rows = top_rows(&sheet.text, sheet.table()).ok()?;
    let index = rows.iter().position(|row| row.cells == *names)?;
    let line = &sheet.text[rows[index].range.clone()];
    let (next, body) = sheet.first_rows.split_first()?;
    let is_sentence = line.starts_with(b"# ") && !next.cells.0.iter().any(|cell| is_quantity(cell));
    let is_doubtful =
        is_sentence || looks_like_comment(&next.line) || look_like_header(&next.cells, body);
    (looks_like_comment(line) && is_doubtful).then(|| line.to_vec())
}

/// A value may start with `#` too, as a colour or a hashtag does, but hardly with a space after it.
fn comment_as_row(sheet: &Sheet) -> Option<Vec<u8>> {
    let is_comment = |row: &&SheetRow| {
        let has_gap = row.line.starts_with(b"##")
            || row.line.get(..3).is_some_and(|start| start.contains(&b' '));
        let is_alone = row.cell(0).len() <= 2 && row.width() > 1;
        let is_among_numbers = sheet.first_rows.iter().any(|other| is_quantity(other.cell(0)));
        let is_odd =
            row.width() != sheet.usual_width() || (has_gap && !is_alone) || is_among_numbers;
        looks_like_comment(&row.line) && is_odd
    };
    let mut candidates =
        sheet.first_rows.iter().filter(|row| looks_like_comment(&row.line)).take(10);
    let row = candidates.find(is_comment).or(sheet.comment.as_ref().filter(is_comment))?;
    Some(row.line.clone())
}

/// A title that is as wide as the table cannot be told from a header by its shape.
fn title(sheet: &Sheet) -> Option<String> {
    let names = sheet.header().filter(|_| sheet.format() != Format::W3c)?;
    let is_settled = sheet.given.columns.is_some() || looks_like_comment(&names.0[0]);
    if is_settled || look_like_header(names, &sheet.first_rows) {
        return None;
    }
    // A title's rows are missing from the sheet if they are wider than what is taken for the header.
    let mut rows = top_rows(&sheet.text, sheet.table()).ok()?;
    rows.drain(..rows.iter().position(|row| row.cells == *names)? + 1);
    let body = Vec::from_iter(
        rows.iter().map(|row| SheetRow { line: Vec::new(), cells: row.cells.clone() }),
    );
    let named = Vec::from_iter(sheet.flags.named(sheet.used));
    let has_named = |cells: &Names| named.iter().all(|name| cells.find(name).is_ok());
    let is_header = |&index: &usize| {
        let cells = &rows[index].cells;
        if named.is_empty() {
            cells.filled() >= names.filled().max(2) && look_like_header(cells, &body[index + 1..])
        } else {
            !has_named(names) && has_named(cells)
        }
    };
    let row = &rows[(0..rows.len().min(MAX_TITLE_ROWS)).find(is_header)?];
    Some(format!(
        "the header is taken to be {}; if it is {}, drop the lines above that with --skip {}",
        names.listed(),
        row.cells.listed(),
        line_number(&sheet.text, row.range.start) - 1
    ))
}

/// TSV has a header only if the user says so, but what Tabmill prints often has one.
fn header(sheet: &Sheet) -> Option<String> {
    let (first, body) = sheet.first_rows.split_first()?;
    let is_open = sheet.format() == Format::Tsv && !sheet.table().header && !sheet.given.no_header;
    let is_title = first.width() != sheet.usual_width() || looks_like_comment(&first.line);
    (is_open && !is_title && look_like_header(&first.cells, body)).then(|| {
        format!(
            "{} is read as a row; add --header if it names the columns, or else --no-header",
            excerpt(&first.line)
        )
    })
}

/// A regular expression's `.` and `\w` match only UTF-8, and so stop short at any other byte.
fn undecoded_lines(sheet: &Sheet) -> Option<String> {
    (sheet.format() == Format::Regex && !sheet.text.is_utf8()).then(|| {
        "--pattern stops at bytes that are not UTF-8; name their encoding with --encoding"
            .to_owned()
    })
}
