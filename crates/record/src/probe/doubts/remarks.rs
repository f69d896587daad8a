//! Doubts about lines that are meant for people: comments, rules, the titles of pages, and footers.

use bstr::ByteSlice;
use protocol::text::excerpt;

use super::cells::{is_quantity, is_void};
use super::header::looks_like_header;
use super::sheet::{Sheet, SheetRow};
use crate::read::hints::looks_like_comment;
use crate::table::format::Format;

pub fn comment(sheet: &Sheet) -> Option<String> {
    if sheet.given.comment.is_some() || sheet.format() == Format::W3c || !sheet.is_table() {
        return None;
    }
    let (line, role) = match comment_as_header(sheet) {
        Some(line) => (line, "the header"),
        None => (comment_as_row(sheet)?, "a row"),
    };
    // In VCF and its kin, comments start with two signs and the header with one.
    let has_marked_header = sheet.top_rows.iter().map(|row| sheet.line_of(row)).any(|other| {
        other.starts_with(b"#") && !other.starts_with(b"##") && !other.starts_with(b"# ")
    });
    let is_one_sign = line.starts_with(b"#") && !(line.starts_with(b"##") && has_marked_header);
    let start = if is_one_sign { &line[..1] } else { line[..2].trim_ascii() };
    Some(format!(
        "{} is read as {role}; if it is a comment, add --comment '{}'",
        excerpt(line),
        start.as_bstr()
    ))
}

/// Some programs do write their header after a `#`. Then the row after it is plainly data.
fn comment_as_header<'a>(sheet: &'a Sheet) -> Option<&'a [u8]> {
    let [header, next, below @ ..] = &sheet.top_rows[sheet.header_index()?..] else { return None };
    let line = sheet.line_of(header);
    let is_sentence = line.starts_with(b"# ") || line.contains_str(": ");
    let is_doubtful = (is_sentence && !next.cells.0.iter().any(|cell| is_quantity(cell)))
        || is_worded_as_comment(sheet.line_of(next))
        || looks_like_header(&next.cells, below);
    (looks_like_comment(line) && is_doubtful).then_some(line)
}

/// A value may start with `#` too, as a colour, a hashtag or the number of an order does.
fn comment_as_row<'a>(sheet: &'a Sheet) -> Option<&'a [u8]> {
    let width = sheet.usual_width();
    let (marked, others): (Vec<_>, Vec<_>) =
        sheet.first_rows.iter().partition(|row| looks_like_comment(&row.line));
    let others_start_with_numbers =
        !others.is_empty() && others.iter().all(|row| is_quantity(row.cell(0)));
    let is_comment = |row: &&SheetRow| {
        let is_value = is_void(row.cell(0)) || row.cell(0).ends_with(b"!");
        let is_odd =
            row.width() != width || is_worded_as_comment(&row.line) || others_start_with_numbers;
        row.is_kept && is_odd && !is_value
    };
    marked.into_iter().chain(&sheet.comment).find(is_comment).map(|row| &row.line[..])
}

fn is_worded_as_comment(line: &[u8]) -> bool {
    ["# ", "##", "// ", "-- ", "% "].iter().any(|start| line.starts_with_str(start))
}

/// The shells of databases draw a line under the header.
pub fn rule(sheet: &Sheet) -> Option<String> {
    let is_rule = |row: &&SheetRow| {
        let has_stroke = row.line.contains_str("--") || row.line.contains_str("==");
        row.is_kept && has_stroke && row.line.iter().all(|byte| b"-=+|,; \t".contains(byte))
    };
    let row = sheet.first_rows.iter().take(3).find(is_rule).filter(|_| sheet.is_table())?;
    Some(format!(
        "{} is read as a row; drop it with --comment '{}'",
        excerpt(&row.line),
        row.line[..2].as_bstr()
    ))
}

/// Where a header comes again, what stood above the first one often does too.
pub fn page_title(sheet: &Sheet) -> Option<String> {
    if !sheet.table().repeated_header || sheet.usual_width() < 2 {
        return None;
    }
    let row = sheet.first_rows.iter().find(|row| row.is_kept && is_remark(row))?;
    Some(format!(
        "{} is read as a row; if it belongs to a header or a page, name its start with --comment",
        excerpt(&row.line)
    ))
}

/// A line such as `(3 rows)` is too short for most columns, but a count would include it.
pub fn footer(sheet: &Sheet) -> Option<String> {
    let row = sheet.last_rows.iter().rev().take_while(|row| is_remark(row)).last()?;
    let mut rows_above = sheet.first_rows.iter().take_while(|other| other.line != row.line);
    let is_odd = sheet.usual_width() > 1 && !rows_above.any(|other| other.cells.filled() == 1);
    let is_sentence = sheet.table().header || row.line.contains(&b' ');
    (sheet.may_have_footer() && row.is_kept && is_odd && is_sentence).then(|| {
        format!(
            "{} is read as a row; if it is a footer, drop it with --skip-footer {}",
            excerpt(&row.line),
            sheet.footer_lines(row)
        )
    })
}

/// Whether a row has text in its first cell alone. A spreadsheet pads such a row with delimiters,
/// and then only a sentence sets it apart from a row whose other values are missing.
fn is_remark(row: &SheetRow) -> bool {
    let text = row.cell(0);
    let is_sentence =
        text.split_str(" ").count() > 2 || text.contains_str(": ") || text.starts_with(b"sep=");
    let is_alone = row.cells.filled() == 1 && (row.width() == 1 || is_sentence);
    is_alone && !is_quantity(text) && !looks_like_comment(&row.line)
}
