//! Decides which rows are records.
//!
//! The sieve drops blank rows, and refuses a row of a wrong width.
//! No row is copied: the result is a selection vector, as in a column store. Most batches have no
//! blank or misshapen row, which a few vectorised loops show for the whole batch at once.

use anyhow::Result;
use protocol::text::excerpt;

use super::bad_row::BadRow;
use super::hints::format_hint;
use super::layout::Layout;
use super::rows::{BATCH, Row, Rows};
use crate::table::format::Format;
use crate::table::names::Names;

pub struct Sieve {
    /// The width of the header of CSV or of a W3C log. A longer row has a delimiter that lacks its
    /// quotes, and so has fields under the wrong names. In TSV it matters only to derived columns,
    /// which follow the named ones.
    greatest_width: Option<usize>,
    blank: Blank,
    /// Whether the current block has rows that are empty lines.
    has_empty_lines: bool,
    /// The `starts` and `ends` of the rows that were kept.
    starts: [u32; BATCH],
    ends: [u32; BATCH],
}

/// Which lines are no rows.
#[derive(Clone, Copy)]
enum Blank {
    /// In Tabmill's own parts, an empty line is a row with one empty field.
    Nothing,
    EmptyLines,
    /// TSV with a header may come from a spreadsheet, which saves a blank row as its tabs.
    WhiteSpace,
}

impl Sieve {
    pub fn new(layout: &Layout) -> Sieve {
        let has_limit = matches!(layout.format, Format::Csv | Format::W3c)
            || (layout.format == Format::Tsv && layout.gives_derived_rows());
        let greatest_width = if has_limit { layout.names.as_ref().map(Names::count) } else { None };
        let blank = if layout.flags.table.is_of_parts() {
            Blank::Nothing
        } else if layout.format == Format::Tsv && layout.has_header {
            Blank::WhiteSpace
        } else {
            Blank::EmptyLines
        };
        Sieve { greatest_width, blank, has_empty_lines: true, starts: [0; BATCH], ends: [0; BATCH] }
    }

    pub fn begin_block(&mut self, has_empty_lines: bool) {
        self.has_empty_lines = has_empty_lines;
    }

    /// The rows to keep of at most [`BATCH`]. If any of them is bad, this fails for all.
    pub fn sift<'a>(&'a mut self, layout: &Layout, rows: Rows<'a>) -> Result<Rows<'a>> {
        let are_all_records = self.have_usual_widths(layout, &rows) && !self.may_have_blank(&rows);
        if are_all_records {
            return Ok(rows);
        }
        let mut count = 0;
        for (index, row) in rows.iter().enumerate() {
            let is_kept = self.is_record(layout, &row)?;
            // A row that is not kept is written over by the next. A branch here would often be
            // mispredicted.
            self.starts[count] = rows.starts[index];
            self.ends[count] = rows.ends[index];
            count += usize::from(is_kept);
        }
        Ok(Rows { starts: &self.starts[..count], ends: &self.ends[..count], ..rows })
    }

    #[inline(always)]
    fn have_usual_widths(&self, layout: &Layout, rows: &Rows) -> bool {
        rows.narrowest() >= layout.least_width.fields
            && self.greatest_width.is_none_or(|greatest| rows.widest() <= greatest)
    }

    /// A blank line starts with a line break or white space, none of which is above the space.
    #[inline(always)]
    fn may_have_blank(&self, rows: &Rows) -> bool {
        let is_possible = match self.blank {
            Blank::Nothing => false,
            Blank::EmptyLines => self.has_empty_lines,
            Blank::WhiteSpace => true,
        };
        is_possible && rows.first_bytes().any(|byte| byte <= b' ')
    }

    /// Returns false for a blank row, and fails for a row of a wrong width.
    #[inline(always)]
    fn is_record(&self, layout: &Layout, row: &Row) -> Result<bool> {
        let is_blank = match self.blank {
            Blank::Nothing => false,
            Blank::EmptyLines => row.line().is_empty(),
            Blank::WhiteSpace => row.line().trim_ascii_start().is_empty(),
        };
        if is_blank {
            return Ok(false);
        }
        if row.width() < layout.least_width.fields {
            return Err(too_short(layout, row));
        }
        if let Some(greatest) = self.greatest_width
            && row.width() > greatest
        {
            check_extra_fields(row, greatest)?;
        }
        Ok(true)
    }
}

#[cold]
fn too_short(layout: &Layout, row: &Row) -> anyhow::Error {
    let line = excerpt(row.line());
    let hint = format_hint(layout.format, row.line());
    let problem = match row.width() {
        _ if layout.format == Format::AccessLog => {
            format!("the line has no such field: {line}{hint}")
        }
        1 => format!("the row has one field: {line}{hint}"),
        width => format!("the row has only {width} fields: {line}"),
    };
    BadRow::error(format!("column {}: {problem}", layout.least_width.label))
}

/// Fields beyond the header's are harmless if they are blank, as after a comma at a line's end.
#[cold]
fn check_extra_fields(row: &Row, header_width: usize) -> Result<()> {
    if row.fields().skip(header_width).all(|field| field.trim_ascii().is_empty()) {
        return Ok(());
    }
    Err(BadRow::error(format!(
        "the row has {} fields, but the header has {header_width}: {}; a field with the delimiter \
         in it needs quotes, and a header under a title needs --skip or --columns",
        row.width(),
        excerpt(row.line())
    )))
}
