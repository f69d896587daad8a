//! Every column of a table, for a pattern that names none.
//!
//! Rows of JSON and logfmt name their own values, so a column may first show up in any row.

use std::collections::HashMap;

use super::aligned::Aligned;
use super::edges::Place;
use super::field::Field;
use super::fixed::FixedPoint;
use super::formats::{json, logfmt};
use super::layout::Layout;
use super::rows::{BATCH, Rows};
use crate::table::column::{Column, Kind};
use crate::table::format::Format;
use crate::table::names::Names;
use crate::value::number::Plain;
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

impl Cells<'_> {
    /// The values as numbers, if none is missing and all are plain numbers with this decimal point.
    pub fn fixed_point(&self, point: u8) -> Option<FixedPoint> {
        let Spans { text, spans } = self.values;
        Aligned::read(text, self.values.iter().next()?, spans.iter().copied(), point).or_else(
            || {
                let mut numbers = [None; BATCH];
                for (number, &span) in numbers.iter_mut().zip(spans) {
                    *number = Some(Plain::parse(text, span, point)?);
                }
                FixedPoint::of_plain(&numbers[..spans.len()])
            },
        )
    }
}

/// Scratch space for a walk through the columns.
#[derive(Default)]
pub struct ColumnWalk {
    spans: Vec<Span>,
    keys: KeyedColumns,
}

impl ColumnWalk {
    /// Gives `visit` the values that these rows have, whose reader must [want all
    /// fields](crate::Reader::want_all_fields).
    pub fn walk(&mut self, layout: &Layout, rows: &Rows, mut visit: impl FnMut(Whence, Cells)) {
        if layout.format.is_keyed() {
            return self.keys.walk(layout, rows, visit);
        }

        let narrowest = rows.narrowest();
        let named = layout.names.as_ref().map(Names::count);
        for index in 0..rows.widest().max(named.unwrap_or(0)) {
            let place = layout.derived.replacing(index).map_or(Place::At(index), Place::Derived);
            let values = self.column(rows, place, narrowest);
            // A delimiter at the end of each line makes no column.
            let is_surplus = named.is_some_and(|count| index >= count);
            if !is_surplus || values.iter().any(|value| !value.is_empty()) {
                visit(Whence::Own(index), Cells { values, is_bare_json: false });
            }
        }
        for (index, &derived) in layout.derived.added().iter().enumerate() {
            let values = self.column(rows, Place::Derived(derived), narrowest);
            visit(Whence::Added(index), Cells { values, is_bare_json: false });
        }
    }

    #[inline]
    fn column<'a>(&'a mut self, rows: &Rows<'a>, place: Place, narrowest: usize) -> Spans<'a> {
        self.spans.clear();
        match place {
            Place::At(index) if index >= narrowest => {
                let wide_rows = rows.iter().filter(|row| index < row.width());
                self.spans.extend(wide_rows.map(|row| row.span(index)));
            }
            Place::At(index) if index + 1 < narrowest => {
                // Only the last field can have a CR after it, and few columns have any quotes.
                self.spans.extend(rows.wrapped_spans(place));
                if self.spans.iter().any(|&[start, _]| rows.text.get(start as usize) == Some(&b'"'))
                {
                    self.spans.clear();
                    self.spans.extend(rows.spans(place));
                }
            }
            _ => self.spans.extend(rows.spans(place)),
        }
        Spans { text: rows.text_at(place), spans: &self.spans }
    }
}

/// Turns rows that name their own values into columns.
#[derive(Default)]
struct KeyedColumns {
    editor: json::Editor,
    buffer: Vec<u8>,
    /// The keys of the current rows in the order in which they came, and the place of each there.
    columns: Vec<KeyedColumn>,
    places: HashMap<Vec<u8>, usize>,
    /// The values of all of them.
    text: Vec<u8>,
}

struct KeyedColumn {
    key: Vec<u8>,
    values: Vec<KeyedValue>,
}

struct KeyedValue {
    row: usize,
    span: Span,
    is_bare_json: bool,
}

impl KeyedColumns {
    fn walk(&mut self, layout: &Layout, rows: &Rows, mut visit: impl FnMut(Whence, Cells)) {
        // Keys may be data, such as ids, and then must not pile up.
        if self.columns.iter().any(|column| column.values.is_empty()) {
            self.columns.clear();
            self.places.clear();
        }
        self.columns.iter_mut().for_each(|column| column.values.clear());
        self.text.clear();
        for (index, row) in rows.iter().enumerate() {
            self.add_row(layout.format, index, layout.line(&row));
        }

        let mut spans = Vec::new();
        for KeyedColumn { key, values } in &self.columns {
            for is_bare_json in [false, true] {
                spans.clear();
                spans.extend(
                    values
                        .iter()
                        .filter(|value| value.is_bare_json == is_bare_json)
                        .map(|value| value.span),
                );
                if !spans.is_empty() {
                    visit(
                        Whence::Key(key),
                        Cells { values: Spans { text: &self.text, spans: &spans }, is_bare_json },
                    );
                }
            }
        }
    }

    fn add_row(&mut self, format: Format, row: usize, line: &[u8]) {
        let KeyedColumns { editor, buffer, columns, places, text } = self;
        let mut next_place = 0;
        let mut add = |key: &[u8], value: &[u8], is_bare_json| {
            // Most rows have the keys of the one before, in the same order.
            let is_expected = columns.get(next_place).is_some_and(|column| column.key == key);
            let place = if is_expected { Some(next_place) } else { places.get(key).copied() };
            let place = place.unwrap_or_else(|| {
                places.insert(key.to_vec(), columns.len());
                columns.push(KeyedColumn { key: key.to_vec(), values: Vec::new() });
                columns.len() - 1
            });
            next_place = place + 1;

            let span = [text.len() as u32, (text.len() + value.len()) as u32];
            text.extend_from_slice(value);
            // Of two equal keys in a row, the later holds.
            let values = &mut columns[place].values;
            values.pop_if(|last| last.row == row);
            values.push(KeyedValue { row, span, is_bare_json });
        };
        if format == Format::Logfmt {
            logfmt::each_pair(line, buffer, |key, value| add(key, value, false));
        } else {
            editor.each_leaf(line, buffer, add);
        }
    }
}

impl Layout {
    /// The columns that are known before any row is read.
    pub fn known_columns(&self) -> impl Iterator<Item = Whence<'static>> + use<> {
        let own =
            if self.has_assumed_names { 0 } else { self.names.as_ref().map_or(0, Names::count) };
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
