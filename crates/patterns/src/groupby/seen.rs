//! The set with which a mapper of a count-distinct drops the values that it has sent before.
//!
//! A value in a packet costs little more than a lookup in a large set does. So the set stays within
//! the cache until there have been rows enough to repay fresh memory, and it rests for a while
//! whenever it has filled up without dropping many values.

use record::{BATCH, Spans};

use crate::shared::combining::Table;

const MIN_BYTES: usize = 2 << 20;
const BYTES_PER_ROW: usize = 1;

/// The set pays if it drops at least one value in so many.
const ROWS_PER_DROP: usize = 4;

/// A rest lasts this many times as long as the set took to fill up.
const REST_FACTOR: usize = 8;

pub struct Seen {
    set: Table<()>,
    /// The most that the set may ever take.
    memory: usize,
    /// The number of rows so far, and the number at which the empty set was or will be taken up.
    rows: usize,
    first_row: usize,
}

impl Seen {
    pub fn new(memory: usize) -> Seen {
        Seen { set: Table::new(memory), memory, rows: 0, first_row: 0 }
    }

    /// The indexes of the values that must be sent. Some of those may have been sent before.
    #[inline]
    pub fn unseen<'i>(&mut self, values: Spans, indexes: &'i mut [u8; BATCH]) -> &'i [u8] {
        let count = values.spans.len();
        self.set.set_memory((BYTES_PER_ROW * self.rows).max(MIN_BYTES).min(self.memory));
        while !self.set.make_room(count) {
            self.start_over();
        }
        let is_resting = self.rows < self.first_row;
        self.rows += count;
        if is_resting {
            *indexes = std::array::from_fn(|index| index as u8);
            return &indexes[..count];
        }
        self.set.add_new(values, indexes)
    }

    fn start_over(&mut self) {
        let given = self.rows - self.first_row;
        let dropped = given - self.set.key_count();
        let rest = if ROWS_PER_DROP * dropped < given { REST_FACTOR * given } else { 0 };
        self.first_row = self.rows + rest;
        self.set.clear();
    }
}
