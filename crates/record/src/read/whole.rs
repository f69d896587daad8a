//! How a whole row stands in a result, with any derived columns.
//!
//! A row of a delimited format is its fields as TSV. A row of any other format stays its line, but
//! a derived column changes that: a line of JSON or logfmt gains a key, and any other line becomes
//! the fields of its named columns.

use super::column_type::{Escape, Escapes};
use super::copying::{try_copy_field, try_copy_line};
use super::edges::Place;
use super::layout::Layout;
use super::rows::Row;
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::{Escaped, Names};
use crate::table::values::Run;
use crate::value::span::{Span, bytes_of};

impl Layout {
    /// Whether a whole row of the current file stands in a result as the line that it was.
    #[inline]
    pub fn keeps_lines(&self) -> bool {
        self.has_lines_of_result() && !self.gains_columns()
    }

    /// Whether a whole row stands in a result as fields, and not as a line of another format.
    #[inline]
    pub fn has_fields(&self) -> bool {
        self.format.is_delimited() || (self.gains_columns() && !self.format.is_keyed())
    }

    pub fn has_derived(&self) -> bool {
        !self.derived.is_empty()
    }

    /// The number of derived columns that follow the table's own.
    #[inline]
    pub fn added_count(&self) -> usize {
        self.derived.added().len()
    }

    /// The names of the table's own columns, and then those of the added ones.
    pub fn all_names(&self) -> Option<Names> {
        let Names(own) = self.names.as_ref()?;
        Some(Names([&own[..], &self.derived.added_names().0].concat()))
    }

    /// What each field of a whole row needs before it can stand in a result.
    pub fn escapes_of_rows(&self) -> Escapes {
        let own = self.own_count().unwrap_or(0).max(self.escapes.listed());
        let escape_at = |index| self.escape_of(&Column::at(index));
        Escapes::new((0..=own + self.added_count()).map(escape_at).collect())
    }

    /// The description of a result that has these rows whole. Without a `width`, the names give it.
    pub fn whole_rows(&self, width: Option<usize>) -> Description {
        let table = &self.flags.table;
        let parts = Description {
            decoded: table.gives_utf8(),
            prints_header: self.has_header,
            ..Description::of_parts()
        };
        if !self.has_fields() {
            // The lines will be parsed again, which brings back what their format says of them.
            return Description {
                format: Some(if self.format == Format::Json { Format::Jsonl } else { self.format }),
                log_format: table.log_format.clone(),
                pattern: table.pattern.clone(),
                trim: table.trim,
                values: Run::all([table.values_at(None)]),
                ..parts
            };
        }
        let names = self.all_names();
        let width = width.or(names.as_ref().map(Names::count)).unwrap_or(1).max(1);
        let columns = || (0..width).map(Column::at);
        let is_escaped = |column| self.escape_of(&column) == Escape::All;
        Description {
            log_format: if self.format.is_delimited() { table.log_format.clone() } else { None },
            columns: names,
            escaped: Some(Escaped(columns().map(is_escaped).collect())),
            values: Run::all(columns().map(|column| self.values_of(&column))),
            ..parts
        }
    }

    /// The whole row as it stands in a result: a line, or else its fields as TSV.
    #[inline(always)]
    pub fn whole<'a>(&self, row: &Row<'a>, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.keeps_lines() {
            return row.line();
        }
        if self.gains_columns() {
            return self.whole_with_derived(row, scratch);
        }
        scratch.clear();
        if try_copy_line(row, b'\t', b'\\', scratch) {
            return scratch;
        }
        for (index, span) in row.spans().enumerate() {
            push_field(row.text(), span, || self.escapes.at(index), scratch);
        }
        &scratch[..scratch.len() - 1]
    }

    #[inline(never)]
    fn whole_with_derived<'a>(&self, row: &Row<'a>, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.format.is_keyed() {
            return self.line(row);
        }
        scratch.clear();
        let has_own_width = self.names.as_ref().is_none_or(|names| names.count() == row.width());
        if has_own_width
            && !self.derived.replaces_any()
            && try_copy_line(row, b'\t', b'\\', scratch)
        {
            scratch.push(b'\t');
            for &index in self.derived.added() {
                let (text, span) = row.piece(Place::Derived(index));
                push_field(text, span, || self.escape_of_derived(index), scratch);
            }
            return &scratch[..scratch.len() - 1];
        }
        self.each_piece(row, None, |text, span, escape| push_field(text, span, || escape, scratch));
        &scratch[..scratch.len() - 1]
    }

    /// The line of a row that has no [fields](Self::has_fields), with any keys that it has gained.
    #[inline]
    pub fn line<'a>(&self, row: &Row<'a>) -> &'a [u8] {
        if self.derived.is_empty() {
            return row.line();
        }
        // The reader's last step has written the line as one more derived column.
        let (text, span) = row.piece(Place::Derived(self.derived.count()));
        bytes_of(text, span)
    }

    /// Gives `visit` each [field](Self::has_fields) of a whole row, and what it needs in a result.
    #[inline]
    pub fn each_field<'a>(&self, row: &Row<'a>, visit: impl FnMut(&'a [u8], Escape)) {
        self.each_field_of_width(row, None, visit);
    }

    /// The same, for a row that is given exactly so many fields of its own, by adding empty ones or by
    /// dropping the last.
    #[inline]
    pub fn each_field_of_width<'a>(
        &self,
        row: &Row<'a>,
        width: Option<usize>,
        mut visit: impl FnMut(&'a [u8], Escape),
    ) {
        self.each_piece(row, width, |text, span, escape| visit(bytes_of(text, span), escape));
    }

    #[inline(always)]
    fn each_piece<'a>(
        &self,
        row: &Row<'a>,
        width: Option<usize>,
        mut visit: impl FnMut(&'a [u8], Span, Escape),
    ) {
        let own_count = match (width, &self.names) {
            (Some(width), _) => width,
            // An added column must stand under its name, however many fields the row has.
            (None, Some(names)) if self.gains_columns() => names.count(),
            _ => row.width(),
        };
        let derived_piece = |index| {
            let (text, span) = row.piece(Place::Derived(index));
            (text, span, self.escape_of_derived(index))
        };
        let mut own_spans = row.spans();
        for index in 0..own_count {
            let span = own_spans.next().unwrap_or([0, 0]);
            let (text, span, escape) = match self.derived.replacing(index) {
                Some(derived) => derived_piece(derived),
                None => (row.text(), span, self.escapes.at(index)),
            };
            visit(text, span, escape);
        }
        for &derived in self.derived.added() {
            let (text, span, escape) = derived_piece(derived);
            visit(text, span, escape);
        }
    }
}

/// Appends a piece of `text` and a tab.
#[inline(always)]
fn push_field(text: &[u8], span: Span, escape: impl FnOnce() -> Escape, into: &mut Vec<u8>) {
    if !try_copy_field(text, span, [b'\\'; 2], into) {
        escape().write(bytes_of(text, span), into);
    }
    into.push(b'\t');
}
