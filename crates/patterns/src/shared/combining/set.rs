//! Drops repeated keys, as far as memory allows. The others leave through `emit`.

use std::io;

use anyhow::Result;
use record::{Keys, Spans};

use super::Table;

pub struct KeySet {
    waiting: Keys,
    table: Table<()>,
}

impl KeySet {
    pub fn new(memory: usize) -> KeySet {
        KeySet { waiting: Keys::default(), table: Table::new(memory, 3) }
    }

    pub fn add_all(
        &mut self,
        keys: Spans,
        emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        absorb(&mut self.table, keys, emit)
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
            absorb(&mut self.table, self.waiting.take(), emit)?;
        }
        Ok(())
    }

    pub fn finish(mut self, mut emit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        absorb(&mut self.table, self.waiting.take(), &mut emit)?;
        self.table.drain(|key, ()| emit(key))
    }
}

fn absorb(
    table: &mut Table<()>,
    keys: Spans,
    mut emit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    while !table.make_room(keys.spans.len()) {
        table.drain(|key, ()| emit(key))?;
    }
    table.look_up(keys, |_, ()| {});
    Ok(())
}
