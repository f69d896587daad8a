//! A whole sort within one process, for a task that must order more than it can hold.

use std::io;

use crate::{Record, Run, Sorter, Store, by_partition, merge};

/// Sorts byte strings, any number of times over.
pub struct ExternalSort<'s> {
    store: &'s Store,
    sorter: Sorter<'s>,
    runs: Vec<Run>,
    memory: usize,
}

impl<'s> ExternalSort<'s> {
    /// Half of `memory` is for the sort, and half for the merge.
    pub fn new(store: &'s Store, memory: usize) -> Self {
        ExternalSort { store, sorter: Sorter::new(store, 1, memory / 2), runs: Vec::new(), memory }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sorter.push(0, Record { bytes, key_len: bytes.len() });
        if self.sorter.is_full() {
            self.runs.push(self.sorter.spill()?);
        }
        Ok(())
    }

    /// Gives `visit` all that was pushed, in order, and forgets it.
    pub fn drain<E: From<io::Error>>(
        &mut self,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.runs.is_empty() {
            return self.sorter.drain(|record| visit(record.bytes));
        }
        self.runs.push(self.sorter.spill()?);
        let (runs, fresh) =
            (std::mem::take(&mut self.runs), ExternalSort::new(self.store, self.memory));
        *self = fresh;
        let mut merged = merge(self.store, &by_partition(&runs, 1)[0], self.memory / 2)?;
        while let Some(record) = merged.next_record()? {
            visit(record.bytes)?;
        }
        Ok(())
    }
}
