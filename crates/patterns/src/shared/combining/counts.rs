//! A combining table of counts, for keys that are built one by one.

use std::io;

use record::{BATCH, Keys};

use super::table::{MAX_TABLE_BYTES, Table};

/// Adds up an amount for each key, and passes the sums to an `emit` function.
///
/// The keys leave whenever the table is full, and at the end. So a key may be emitted several
/// times, and the reducer must finish its sum.
pub struct KeyCounts {
    /// Keys that wait until they make a batch, and the amount of each.
    waiting: Keys,
    amounts: [u64; BATCH],
    table: Table<u64>,
}

impl KeyCounts {
    pub fn new(memory: usize) -> KeyCounts {
        let table = Table::new(memory.min(MAX_TABLE_BYTES));
        KeyCounts { waiting: Keys::default(), amounts: [0; BATCH], table }
    }

    /// Adds `amount` to the key that is these pieces with nothing between them.
    #[inline(always)]
    pub fn add<const N: usize>(
        &mut self,
        pieces: [&[u8]; N],
        amount: u64,
        emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        self.amounts[self.waiting.count()] = amount;
        let key = self.waiting.begin();
        for piece in pieces {
            key.extend_from_slice(piece);
        }
        self.waiting.keep();
        if self.waiting.is_full() { self.add_waiting(emit) } else { Ok(()) }
    }

    /// Emits the keys that have not left yet.
    pub fn finish(mut self, mut emit: impl FnMut(&[u8], u64) -> io::Result<()>) -> io::Result<()> {
        self.add_waiting(&mut emit)?;
        self.table.drain(emit)
    }

    fn add_waiting(
        &mut self,
        mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        while !self.table.make_room(self.waiting.count()) {
            self.table.drain(&mut emit)?;
        }
        self.table.look_up(self.waiting.take(), |index, count| *count += self.amounts[index]);
        Ok(())
    }
}
