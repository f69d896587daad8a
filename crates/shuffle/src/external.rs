//! A whole external merge sort within one process, for a task that must order more than it holds.

use std::io;

use crate::merge::merge;
use crate::run::{Run, by_partition};
use crate::sorter::Sorter;
use crate::store::Store;

/// Sorts byte strings. After [`Self::drain`] it is empty, and can sort another set.
pub struct ExternalSort<'s> {
    store: &'s Store,
    /// Has a single partition, and takes each string whole as a key.
    sorter: Sorter<'s>,
    /// What was spilled since the last drain.
    runs: Vec<Run>,
    /// The budget of the sort buffer, and also that of the merge's read buffers.
    half_memory: usize,
}

impl<'s> ExternalSort<'s> {
    /// Half of `memory` is for the sort, and half for the merge.
    pub fn new(store: &'s Store, memory: usize) -> Self {
        let half_memory = memory / 2;
        let sorter = Sorter::new(store, 1, half_memory);
        ExternalSort { store, sorter, runs: Vec::new(), half_memory }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.push_pieces(&[bytes])
    }

    /// Takes the string that consists of these pieces.
    #[inline]
    pub fn push_pieces(&mut self, pieces: &[&[u8]]) -> io::Result<()> {
        if let Some(run) = self.sorter.add_key(0, pieces)? {
            self.runs.push(run);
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
        let mut runs = std::mem::take(&mut self.runs);
        runs.push(self.sorter.spill()?);
        // The old sorter's buffer is freed now, and its spill file as soon as the runs are merged.
        self.sorter = Sorter::new(self.store, 1, self.half_memory);

        let segments = &by_partition(&runs, 1)[0];
        let mut merged = merge(self.store, segments, self.half_memory)?;
        while let Some(record) = merged.next_record()? {
            visit(record.bytes)?;
        }
        Ok(())
    }
}
