//! The rows of a group that the functions can still reach: the current one, and some around it.

use super::item::HeldRow;

const FEW_ROWS: usize = 4;

/// A ring buffer, whose rows keep their memory for those that come after them.
pub struct Frame {
    /// Row n of a group lies at n modulo the length, which is a power of two.
    rows: Vec<HeldRow>,
    /// The number of the group's rows so far, and how many of them have been written. The next of
    /// them is the current row.
    pushed: usize,
    written: usize,
    /// How many rows are needed in all, and how many of those come after the current one.
    needed: usize,
    ahead: usize,
    /// What the rows have on the heap.
    heap_bytes: usize,
}

impl Frame {
    pub fn new(behind: usize, ahead: usize) -> Frame {
        Frame {
            rows: vec![HeldRow::default()],
            pushed: 0,
            written: 0,
            needed: behind + 1 + ahead,
            ahead,
            heap_bytes: 0,
        }
    }

    /// Appends a row, as [`HeldRow::fill`] takes it.
    #[inline(always)]
    pub fn push(&mut self, rest: &[u8], value_count: usize) -> Option<()> {
        // The ring grows before it first wraps around, so no row has to move.
        if self.pushed == self.rows.len() && self.rows.len() < self.needed {
            self.rows.resize_with(2 * self.rows.len(), HeldRow::default);
        }
        let place = self.place_of(self.pushed);
        let row = &mut self.rows[place];
        self.heap_bytes -= row.heap_bytes();
        row.fill(rest, value_count)?;
        self.heap_bytes += row.heap_bytes();
        self.pushed += 1;
        Some(())
    }

    /// The bytes that the rows take. A few rows may be of any length, and so count as nothing.
    #[inline(always)]
    pub fn memory(&self) -> usize {
        if self.rows.len() <= FEW_ROWS { 0 } else { self.heap_bytes + size_of_val(&self.rows[..]) }
    }

    #[inline(always)]
    pub fn has_current(&self) -> bool {
        self.written < self.pushed
    }

    /// Whether all rows that the current one needs have come.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.written + self.ahead < self.pushed
    }

    /// The number of the current row in its group, from 1.
    #[inline(always)]
    pub fn row_number(&self) -> u64 {
        self.written as u64 + 1
    }

    #[inline(always)]
    pub fn current(&self) -> &HeldRow {
        &self.rows[self.place_of(self.written)]
    }

    /// The row so many before the current one, unless the group starts later.
    #[inline(always)]
    pub fn before(&self, distance: usize) -> Option<&HeldRow> {
        Some(&self.rows[self.place_of(self.written.checked_sub(distance)?)])
    }

    #[inline(always)]
    pub fn after(&self, distance: usize) -> Option<&HeldRow> {
        let index = self.written + distance;
        (index < self.pushed).then(|| &self.rows[self.place_of(index)])
    }

    /// Makes the next row the current one.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.written += 1;
    }

    /// Forgets the last group.
    #[inline]
    pub fn clear(&mut self) {
        self.pushed = 0;
        self.written = 0;
    }

    #[inline(always)]
    fn place_of(&self, index: usize) -> usize {
        index & (self.rows.len() - 1)
    }
}
