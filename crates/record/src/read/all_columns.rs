//! Every column of a table, for a pattern that names none.
//!
//! Rows of JSON and logfmt name their own values, so a column may first show up in any row.

use super::edges::Place;
use super::field::Field;
use super::formats::{json, logfmt};
use super::layout::Layout;
use super::rows::{BATCH, Rows};
use crate::table::column::{Column, Kind};
use crate::table::format::Format;
use crate::value::span::{Span, Spans};

/// Which column some values are from.
#[derive(Clone, Copy)]
pub enum Whence<'a> {
    /// The table's own at this index, or the derived one that has replaced it.
    Own(usize),
    /// The derived column at this index among those that follow the table's own.
    Added(usize),
    /// A key, or in JSON the path to a value that is no object.
    Key(&'a [u8]),
}

/// Some values of one column, the missing ones included.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub values: Spans<'a>,
    /// Whether they are JSON but no strings, so that no flag bears on their spelling.
    pub is_bare_json: bool,
}

/// Scratch space for a walk through the columns.
#[derive(Default)]
pub struct EveryColumn {
    spans: Vec<Span>,
    editor: json::Editor,
    buffer: Vec<u8>,
}

impl EveryColumn {
    /// Gives `visit` the values that these rows have, whose reader must [want all
    /// fields](crate::Reader::want_all_fields). Keys come row by row, each after the row's index.
    /// Any other column comes at once, after the index 0.
    pub fn walk(
        &mut self,
        layout: &Layout,
        rows: &Rows,
        mut visit: impl FnMut(usize, Whence, Cells),
    ) {
        if layout.format.is_keyed() {
            for (index, row) in rows.iter().enumerate() {
                self.walk_keys(layout.format, layout.line(&row), |key, cells| {
                    visit(index, Whence::Key(key), cells)
                });
            }
            return;
        }

        let narrowest = rows.narrowest();
        let named = layout.names.as_ref().map(|names| names.count());
        for index in 0..rows.widest().max(named.unwrap_or(0)) {
            let place = layout.derived.replacing(index).map_or(Place::At(index), Place::Derived);
            let values = self.column(rows, place, index < narrowest);
            // A delimiter at the end of each line makes no column.
            let is_surplus = named.is_some_and(|count| index >= count);
            if !is_surplus || values.iter().any(|value| !value.is_empty()) {
                visit(0, Whence::Own(index), Cells { values, is_bare_json: false });
            }
        }
        for (index, &derived) in layout.derived.added().iter().enumerate() {
            let values = self.column(rows, Place::Derived(derived), true);
            visit(0, Whence::Added(index), Cells { values, is_bare_json: false });
        }
    }

    #[inline]
    fn column<'a>(&'a mut self, rows: &Rows<'a>, place: Place, is_in_all_rows: bool) -> Spans<'a> {
        self.spans.clear();
        self.spans.reserve(BATCH);
        match place {
            Place::At(index) if !is_in_all_rows => {
                let wide_rows = rows.iter().filter(|row| index < row.width());
                self.spans.extend(wide_rows.map(|row| row.span(index)));
            }
            _ => self.spans.extend(rows.spans(place)),
        }
        Spans { text: rows.text_at(place), spans: &self.spans }
    }

    fn walk_keys(&mut self, format: Format, line: &[u8], mut visit: impl FnMut(&[u8], Cells)) {
        let mut visit_one = |key: &[u8], text: &[u8], is_bare_json| {
            let values = Spans { text, spans: &[[0, text.len() as u32]] };
            visit(key, Cells { values, is_bare_json });
        };
        if format == Format::Logfmt {
            logfmt::each_pair(line, &mut self.buffer, |key, value| visit_one(key, value, false));
        } else {
            self.editor.each_leaf(line, &mut self.buffer, visit_one);
        }
    }
}

impl Layout {
    /// The columns that are known before any row is read.
    pub fn known_columns(&self) -> impl Iterator<Item = Whence<'static>> + use<> {
        let own = self
            .names
            .as_ref()
            .filter(|_| !self.has_assumed_names)
            .map_or(0, |names| names.count());
        let added = if self.format.is_keyed() { 0 } else { self.added_count() };
        (0..own).map(Whence::Own).chain((0..added).map(Whence::Added))
    }

    /// The column that these values are from.
    pub fn column_of(&self, whence: Whence) -> Column {
        match whence {
            Whence::Own(index) => Column::at(index),
            Whence::Added(index) => self.derived.get(self.derived.added()[index]).column.clone(),
            Whence::Key(key) => Column::named(&String::from_utf8_lossy(key)),
        }
    }

    /// A field that only tells how a column spells its values. It can read no row.
    pub fn spelling_of(&self, column: &Column) -> Field {
        self.unchecked_field(column, Kind::Text)
    }
}
