//! The rows of a group that the functions can still reach: the current one, and some around it.

use std::collections::VecDeque;

use super::item::HeldRow;

pub struct Frame {
    rows: VecDeque<HeldRow>,
    /// The place in `rows` of the current row, which is the first that has not been written.
    current: usize,
    /// How many rows before and after the current one are needed.
    behind: usize,
    ahead: usize,
    /// Rows that have left the frame, and whose buffers are free.
    spare: Vec<HeldRow>,
    /// What all rows take, the spare ones included.
    memory: usize,
}

impl Frame {
    pub fn new(behind: usize, ahead: usize) -> Frame {
        Frame { rows: VecDeque::new(), current: 0, behind, ahead, spare: Vec::new(), memory: 0 }
    }

    /// Appends a row, as [`HeldRow::fill`] takes it.
    #[inline(always)]
    pub fn push(&mut self, rest: &[u8], value_count: usize) -> Option<()> {
        let spare = self.spare.pop();
        self.memory -= spare.as_ref().map_or(0, HeldRow::memory);
        let mut row = spare.unwrap_or_default();
        row.fill(rest, value_count)?;
        self.memory += row.memory();
        self.rows.push_back(row);
        Some(())
    }

    /// Whether the rows take at most so many bytes. Two rows may be of any length.
    #[inline(always)]
    pub fn fits(&self, bytes: usize) -> bool {
        self.memory <= bytes || self.rows.len() <= 2
    }

    #[inline(always)]
    pub fn has_current(&self) -> bool {
        self.current < self.rows.len()
    }

    /// Whether all rows that the current one needs have come.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.current + self.ahead < self.rows.len()
    }

    #[inline(always)]
    pub fn current(&self) -> &HeldRow {
        &self.rows[self.current]
    }

    /// The row so many before the current one, unless the group starts later.
    #[inline(always)]
    pub fn before(&self, distance: usize) -> Option<&HeldRow> {
        self.rows.get(self.current.checked_sub(distance)?)
    }

    #[inline(always)]
    pub fn after(&self, distance: usize) -> Option<&HeldRow> {
        self.rows.get(self.current + distance)
    }

    /// Makes the next row the current one.
    #[inline(always)]
    pub fn advance(&mut self) {
        if self.current == self.behind {
            self.spare.extend(self.rows.pop_front());
        } else {
            self.current += 1;
        }
    }

    /// Forgets the last group.
    #[inline]
    pub fn clear(&mut self) {
        self.spare.extend(self.rows.drain(..));
        self.current = 0;
    }
}
