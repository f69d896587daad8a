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
        let escapes_of_left = Layout::new(&readings[Side::Left], &[])?.escapes_of_rows();
        let has_form = layout.keeps_lines() && layout.escapes_of_rows() == escapes_of_left;
        if has_form || !layout.has_fields() {
            return Ok(None);
        }
        Ok(Some(Rewriter { escapes_of_left, text: Vec::new() }))
    }

    /// The keys of a batch, built in `buffer`. The rows must have been cut into all their fields.
    pub fn keys<'a>(&mut self, layout: &Layout, rows: &Rows, buffer: &'a mut Keys) -> Spans<'a> {
        for row in rows.iter() {
            self.push_key(layout, &row, buffer.begin());
            buffer.keep();
        }
        buffer.take()
    }

    #[inline]
    fn push_key(&mut self, layout: &Layout, row: &Row, into: &mut Vec<u8>) {
        let escapes = &self.escapes_of_left;
        let mut loses_tab = false;
        let escape_of_left = |place, field: &[u8]| {
            loses_tab |= escapes.at(place) != Escape::All && field.contains(&b'\t');
            escapes.at(place)
        };
        key::push_text(into, as_line(layout, row, escape_of_left, &mut self.text));
        if loses_tab {
            into.push(SEPARATOR);
            key::push_text(into, as_line(layout, row, |_, _| Escape::All, &mut self.text));
        }
    }
}

/// The row's fields with tabs between them, built in `line`.
#[inline]
fn as_line<'a>(
    layout: &Layout,
    row: &Row,
    mut escape_of: impl FnMut(usize, &[u8]) -> Escape,
    line: &'a mut Vec<u8>,
) -> &'a [u8] {
    line.clear();
    let mut place = 0;
    layout.each_field(row, |field, _| {
        escape_of(place, field).write(field, line);
        line.push(b'\t');
        place += 1;
    });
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
