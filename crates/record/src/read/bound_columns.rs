//! Which of a table's own columns are in use, so that an earlier step of a chain can drop the others.

use std::collections::BTreeSet;

use super::edges::Place;
use crate::table::column::{Column, Reference};

#[derive(Clone, Default)]
pub struct BoundColumns {
    /// The indices of those that are known by their names, and so may move.
    pub named: BTreeSet<usize>,
    /// So many of the first must stay in their places, since one of them is known by its number.
    pub numbered: usize,
    /// Whether one is known by its distance from the end of the row.
    pub needs_all: bool,
}

impl BoundColumns {
    pub(super) fn add(&mut self, column: &Column, place: Place) {
        match (&column.reference, place) {
            (Reference::Name { .. }, Place::At(index)) => {
                self.named.insert(index);
            }
            (Reference::Name { .. }, _) => {}
            (Reference::Index(_), Place::At(index)) => self.numbered = self.numbered.max(index + 1),
            (Reference::Index(_) | Reference::Last, _) => self.needs_all = true,
        }
    }
}
