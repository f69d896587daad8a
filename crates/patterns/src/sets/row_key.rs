//! A whole row as a key, such that rows with the same true fields get the same key on both sides.
//!
//! Both sides write a row in the form that the left side's rows have in a result. The reducer can
//! then print a key as it is, and keys sort as the printed lines do.
//!
//! That form loses a tab inside a field, unless the left side escapes its backslashes: the tab
//! looks like the end of the field, or like a backslash and a `t`. The key of such a row has a
//! second column with all fields fully escaped. It sets the row apart, and is never printed.

use anyhow::Result;
use record::key::{self, SEPARATOR};
use record::{Escape, Escapes, Keys, Layout, Row, Rows, Spans};

use crate::shared::sides::{Readings, Side};

/// Makes keys of rows whose lines are not yet in the left side's form.
pub struct Rewriter {
    escapes_of_left: Escapes,
    /// Holds one column of a key before it is encoded.
    text: Vec<u8>,
}

impl Rewriter {
    /// Returns `None` if this side's lines can be taken as they stand.
    pub fn for_side(side: Side, readings: &Readings) -> Result<Option<Rewriter>> {
        let layout = Layout::new(&readings[side], &[])?;
        let escapes_of_left = Layout::new(&readings[Side::Left], &[])?.escapes;
        let has_form = layout.keeps_lines() && layout.escapes == escapes_of_left;
        if has_form || !layout.format.is_delimited() {
            return Ok(None);
        }
        Ok(Some(Rewriter { escapes_of_left, text: Vec::new() }))
    }

    /// The keys of a batch, built in `buffer`. The rows must have been cut into all their fields.
    pub fn keys<'a>(&mut self, rows: &Rows, buffer: &'a mut Keys) -> Spans<'a> {
        for row in rows.iter() {
            self.push_key(&row, buffer.begin());
            buffer.keep();
        }
        buffer.take()
    }

    #[inline]
    fn push_key(&mut self, row: &Row, into: &mut Vec<u8>) {
        let escapes = &self.escapes_of_left;
        key::push_text(into, as_line(row, |place| escapes.at(place), &mut self.text));

        let loses_tab = |(place, field): (usize, &[u8])| {
            escapes.at(place) != Escape::All && field.contains(&b'\t')
        };
        if row.fields().enumerate().any(loses_tab) {
            into.push(SEPARATOR);
            key::push_text(into, as_line(row, |_| Escape::All, &mut self.text));
        }
    }
}

/// The row's fields with tabs between them, built in `line`.
#[inline]
fn as_line<'a>(row: &Row, escape_at: impl Fn(usize) -> Escape, line: &'a mut Vec<u8>) -> &'a [u8] {
    line.clear();
    for (place, field) in row.fields().enumerate() {
        escape_at(place).write(field, line);
        line.push(b'\t');
    }
    line.pop();
    line
}

/// The column of a whole row's key that is printed.
#[inline]
pub fn printed_column(key: &[u8]) -> &[u8] {
    match memchr::memchr(SEPARATOR, key) {
        Some(end) => &key[..end],
        None => key,
    }
}
