//! Keys that are built from rows, gathered so that their lookups can overlap.

use std::io;

use anyhow::Result;

use super::{Probe, Table};

/// Enough to overlap cache misses, and few enough to stay in the cache.
pub const BATCH: usize = 64;

pub struct Keys {
    bytes: Vec<u8>,
    /// Where each key starts, and then where the last one ends.
    bounds: [usize; BATCH + 1],
    len: usize,
}

impl Keys {
    pub fn new() -> Keys {
        Keys { bytes: Vec::new(), bounds: [0; BATCH + 1], len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Long keys fill a batch early.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.len == BATCH || self.bytes.len() > 1 << 16
    }

    /// Where to append the next key. It is forgotten unless [`Self::keep`] follows.
    #[inline]
    pub fn begin(&mut self) -> &mut Vec<u8> {
        self.bytes.truncate(self.bounds[self.len]);
        &mut self.bytes
    }

    #[inline]
    pub fn keep(&mut self) {
        self.len += 1;
        self.bounds[self.len] = self.bytes.len();
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.bounds[index]..self.bounds[index + 1]]
    }

    /// Empties the batch, giving `visit` each key's index and value. The table must have room.
    #[inline]
    pub fn look_up<V: Clone + Default>(
        &mut self,
        table: &mut Table<V>,
        mut visit: impl FnMut(usize, &mut V),
    ) {
        let probes = self.probes(table);
        for (index, &probe) in probes[..self.len].iter().enumerate() {
            visit(index, table.value(probe, || self.get(index)));
        }
        self.clear();
    }

    /// As [`Self::look_up`], but only for the keys that the table has.
    #[inline]
    pub fn find<'t, V: Clone + Default>(
        &mut self,
        table: &'t Table<V>,
        mut visit: impl FnMut(usize, &'t V),
    ) {
        let probes = self.probes(table);
        // Sifted without a branch, since hits and misses come in no order that could be predicted.
        let (mut likely, mut count) = ([0; BATCH], 0);
        for (index, &probe) in probes[..self.len].iter().enumerate() {
            likely[count % BATCH] = index;
            count += usize::from(table.may_have(probe));
        }
        for &index in &likely[..count] {
            if let Some(value) = table.get(probes[index], self.get(index)) {
                visit(index, value);
            }
        }
        self.clear();
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    fn probes<V: Clone + Default>(&mut self, table: &Table<V>) -> [Probe; BATCH] {
        let mut probes = [Probe::default(); BATCH];
        self.bytes.extend([0; 16]);
        for (probe, bounds) in probes.iter_mut().zip(self.bounds[..=self.len].windows(2)) {
            *probe = table.probe(&self.bytes[bounds[0]..], bounds[1] - bounds[0]);
        }
        probes
    }
}

/// Drops repeated keys, as far as memory allows.
pub struct KeySet {
    keys: Keys,
    table: Table<()>,
}

impl KeySet {
    pub fn new(memory: usize) -> KeySet {
        KeySet { keys: Keys::new(), table: Table::new(memory, 3) }
    }

    /// Adds the key that `write` appends, unless it returns false. Keys may leave through `emit`.
    #[inline(always)]
    pub fn add(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> Result<bool>,
        emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        if write(self.keys.begin())? {
            self.keys.keep();
        }
        if self.keys.is_full() {
            self.absorb(emit)?;
        }
        Ok(())
    }

    pub fn finish(mut self, mut emit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        self.absorb(&mut emit)?;
        self.table.drain(|key, ()| emit(key))
    }

    fn absorb(&mut self, mut emit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        while !self.table.make_room(self.keys.len()) {
            self.table.drain(|key, ()| emit(key))?;
        }
        self.keys.look_up(&mut self.table, |_, ()| {});
        Ok(())
    }
}
