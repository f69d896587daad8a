//! Keeps a value for each column that the rows so far have had.

use std::io::Read;

use record::{Cells, Column, ColumnWalk, Layout, Reader, Rows, Whence};

use crate::shared::combining::Table;

/// Has a reader give every column of its rows.
pub fn want_all(reader: &mut Reader<impl Read>) {
    reader.want_all_fields();
    // Derived keys are seen only in a whole line. Other rows need not be whole, and then a line of a
    // log that breaks off is no bad row, and only lacks some values.
    if !reader.layout.format.is_keyed() {
        reader.forgo_whole_rows();
    }
}

pub struct Entry<T> {
    pub position: Position,
    pub name: Vec<u8>,
    pub value: T,
}

/// Where a column stands, apart from its name.
#[derive(Clone, Copy)]
pub enum Position {
    Own(usize),
    Added(usize),
    Key,
}

pub struct AllColumns<'a, T> {
    /// In the order in which they were first seen.
    pub entries: Vec<Entry<T>>,
    /// The place in `entries` of each of the table's own columns, each added one, and each key.
    own: Vec<Option<usize>>,
    added: Vec<Option<usize>>,
    keys: Table<()>,
    walk: ColumnWalk,
    new_value: &'a dyn Fn(&Layout, Whence) -> T,
    pub row_count: u64,
}

impl<'a, T> AllColumns<'a, T> {
    pub fn new(layout: &Layout, new_value: &'a dyn Fn(&Layout, Whence) -> T) -> AllColumns<'a, T> {
        let mut columns = AllColumns {
            entries: Vec::new(),
            own: Vec::new(),
            added: Vec::new(),
            keys: Table::with_capacity(0),
            walk: ColumnWalk::default(),
            new_value,
            row_count: 0,
        };
        for whence in layout.known_columns() {
            columns.entry(layout, whence);
        }
        columns
    }

    /// Gives `visit` the cells of each column of these rows, with the value that is kept for it.
    pub fn add(&mut self, layout: &Layout, rows: &Rows, mut visit: impl FnMut(&mut T, Cells)) {
        let mut walk = std::mem::take(&mut self.walk);
        walk.walk(layout, rows, |whence, cells| {
            visit(&mut self.entry(layout, whence).value, cells)
        });
        self.walk = walk;
        self.row_count += rows.count() as u64;
    }

    #[inline]
    fn entry(&mut self, layout: &Layout, whence: Whence) -> &mut Entry<T> {
        let next_place = self.entries.len();
        let place_among = |places: &mut Vec<Option<usize>>, index: usize| {
            places.resize(places.len().max(index + 1), None);
            *places[index].get_or_insert(next_place)
        };
        let (place, position) = match whence {
            Whence::Own(index) => (place_among(&mut self.own, index), Position::Own(index)),
            Whence::Added(index) => (place_among(&mut self.added, index), Position::Added(index)),
            // A table with keys has no other columns, so a key's number is its place.
            Whence::Key(key) => {
                self.keys.make_room(1);
                (self.keys.number_of(key), Position::Key)
            }
        };

        if place == next_place {
            let name = match whence {
                Whence::Key(key) => key.to_vec(),
                _ => name_or_number(layout, &layout.column_of(whence)),
            };
            let value = (self.new_value)(layout, whence);
            self.entries.push(Entry { position, name, value });
        }
        &mut self.entries[place]
    }
}

fn name_or_number(layout: &Layout, column: &Column) -> Vec<u8> {
    let name = layout.name_of(column);
    if name.trim_ascii().is_empty() { column.reference.to_string().into() } else { name }
}
