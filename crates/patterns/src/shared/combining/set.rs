//! A combining table without values, which drops repeated keys as far as its memory allows.

use std::io;

use anyhow::Result;
use record::{BATCH, Keys, Spans};

use super::table::Table;

/// Passes each key that is added to an `emit` function at least once.
///
/// The keys leave whenever the set is full, and at the end. So a key that comes again after it
/// has left is emitted again, and the reducer must drop those repeats.
pub struct KeySet {
    /// Keys that were added one by one, and wait until they make a batch.
    waiting: Keys,
    table: Table<()>,
}

impl KeySet {
    pub fn new(memory: usize) -> KeySet {
        KeySet { waiting: Keys::default(), table: Table::new(memory) }
    }

    /// Adds a batch of keys.
    pub fn add_all(
        &mut self,
        keys: Spans,
        emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        insert_batch(&mut self.table, keys, emit)
    }

    /// Adds the key that `write` appends, unless it returns false.
    #[inline(always)]
    pub fn add(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> Result<bool>,
        emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        if write(self.waiting.begin())? {
            self.waiting.keep();
        }
        if self.waiting.is_full() {
            insert_batch(&mut self.table, self.waiting.take(), emit)?;
        }
        Ok(())
    }

    /// Emits the keys that have not left yet.
    pub fn finish(mut self, mut emit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        insert_batch(&mut self.table, self.waiting.take(), &mut emit)?;
        self.table.drain(|key, ()| emit(key))
    }
}

fn insert_batch(
    table: &mut Table<()>,
    keys: Spans,
    mut emit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    while !table.make_room(keys.spans.len()) {
        table.drain(|key, ()| emit(key))?;
    }
    table.number(keys, &mut [0; BATCH]);
    Ok(())
}
