//! From unsorted records to runs.

use std::io;

use crate::buffer::{SortBuffer, Sorted};
use crate::record::Record;
use crate::store::{Run, RunWriter, SpillFile, Store};

/// A larger buffer misses the cache more than it saves in the merge.
const MAX_BUFFER_BYTES: usize = 64 << 20;

/// A bounded sort buffer, with the file to which its runs go when memory is spent.
///
/// One sorter serves any number of tasks in turn, so open files do not grow with the tasks.
pub struct Sorter<'s> {
    store: &'s Store,
    buffer: SortBuffer,
    limit: usize,
    parallel: bool,
    file: SpillFile,
}

impl<'s> Sorter<'s> {
    pub fn new(store: &'s Store, partitions: u32, buffer_bytes: usize) -> Self {
        let (buffer, limit) = (SortBuffer::new(partitions), buffer_bytes.min(MAX_BUFFER_BYTES));
        Sorter { store, buffer, limit, parallel: false, file: SpillFile::default() }
    }

    /// Lets the sort use the current rayon pool. It pays only where cores are idle.
    pub fn parallel(self, parallel: bool) -> Self {
        Sorter { parallel, ..self }
    }

    /// Takes a record. The caller must spill when the sorter [is full](Self::is_full).
    #[inline]
    pub fn push(&mut self, partition: u32, record: Record) {
        self.buffer.push(partition, record);
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.buffer.memory() >= self.limit
    }

    /// Empties the buffer through `visit`, in order, without making a run.
    pub(crate) fn drain<E>(&mut self, visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        self.buffer
            .sort(self.parallel)
            .into_iter()
            .flat_map(|(_, sorted)| sorted)
            .try_for_each(visit)?;
        self.buffer.clear(2 * self.limit);
        Ok(())
    }

    /// Turns the buffered records into a run.
    pub fn spill(&mut self) -> io::Result<Run> {
        if self.store.reserve(self.buffer.handed_bytes()) {
            let sizes = self.buffer.sort(self.parallel).into_iter();
            let sizes: Vec<_> = sizes
                .map(|(partition, sorted)| (partition, sorted.len(), sorted.stored_bytes))
                .collect();
            let (bytes, order) = self.buffer.hand_over();
            return Ok(Run::unmoved(bytes, order, sizes));
        }
        self.spill_through(|mut sorted, run| sorted.try_for_each(|record| run.push(record)))
    }

    /// As [`Self::spill`], but `combine` decides what is kept of each partition that has records.
    pub fn spill_through<E: From<io::Error>>(
        &mut self,
        mut combine: impl FnMut(Sorted, &mut RunWriter) -> Result<(), E>,
    ) -> Result<Run, E> {
        let mut run = RunWriter::new(self.store, &mut self.file, self.buffer.stored_bytes());
        for (partition, sorted) in self.buffer.sort(self.parallel) {
            combine(sorted, &mut run)?;
            run.end_partition(partition);
        }
        self.buffer.clear(2 * self.limit);
        Ok(run.finish()?)
    }
}
