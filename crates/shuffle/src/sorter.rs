//! The first half of the external merge sort: from unsorted records to sorted runs.

use std::io;

use crate::buffer::{SortBuffer, Sorted};
use crate::record::Record;
use crate::run::Run;
use crate::store::{SpillFile, Store};
use crate::writer::RunWriter;

/// A larger buffer costs more in cache misses than its fewer runs save in the merge.
const MAX_BUFFER_BYTES: usize = 64 << 20;
const FIRST_BUFFER_BYTES: usize = 4 << 20;

/// A bounded sort buffer, with the file to which its runs go when memory is spent.
///
/// One sorter serves any number of tasks in turn, so open files do not grow with the tasks.
pub struct Sorter<'s> {
    store: &'s Store,
    buffer: SortBuffer,
    /// The buffer is full at this size. The record that fills it may reach beyond.
    buffer_bytes: usize,
    /// The size to which `buffer_bytes` may grow.
    max_bytes: usize,
    /// Whether the sort may use several threads.
    parallel: bool,
    pub(crate) file: SpillFile,
}

impl<'s> Sorter<'s> {
    pub fn new(store: &'s Store, partitions: u32, buffer_bytes: usize) -> Self {
        let max_bytes = buffer_bytes.min(MAX_BUFFER_BYTES);
        Sorter {
            store,
            buffer: SortBuffer::new(partitions),
            buffer_bytes: max_bytes,
            max_bytes,
            parallel: false,
            file: SpillFile::default(),
        }
    }

    pub fn store(&self) -> &'s Store {
        self.store
    }

    /// Lets the sort use the current rayon pool. It pays only where cores are idle.
    pub fn parallel(self, parallel: bool) -> Self {
        Sorter { parallel, ..self }
    }

    /// Lets the buffer start at a size that stays in the cache, and grow a little with each spill.
    /// Little data then touches little fresh memory, and much data still makes few runs.
    pub(crate) fn starting_small(self) -> Self {
        Sorter { buffer_bytes: self.max_bytes.min(FIRST_BUFFER_BYTES), ..self }
    }

    /// Takes a record that is all key, and consists of these pieces. Returns a run if that has made one.
    ///
    /// A record that is larger than the buffer becomes a run by itself, which spares a copy of it.
    #[inline]
    pub(crate) fn add_key(&mut self, partition: u32, pieces: &[&[u8]]) -> io::Result<Option<Run>> {
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() > self.max_bytes {
            return self.spill_alone(partition, pieces).map(Some);
        }
        self.buffer.push_key(partition, pieces);
        if self.is_full() { self.spill().map(Some) } else { Ok(None) }
    }

    #[cold]
    fn spill_alone(&mut self, partition: u32, pieces: &[&[u8]]) -> io::Result<Run> {
        let mut run = RunWriter::on_disk(self.store, &mut self.file);
        run.push_key(pieces)?;
        run.end_partition(partition);
        run.finish()
    }

    /// Takes a record. The caller must spill when the sorter [is full](Self::is_full).
    #[inline]
    pub fn push(&mut self, partition: u32, record: Record) {
        self.buffer.push(partition, record);
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.buffer.memory() >= self.buffer_bytes
    }

    /// Turns the buffered records into a run.
    pub fn spill(&mut self) -> io::Result<Run> {
        if self.store.reserve(self.buffer.indexed_bytes()) {
            return Ok(self.buffer.take_as_run(self.parallel));
        }
        self.spill_through(|mut sorted, run| sorted.try_for_each(|record| run.push(record)))
    }

    /// As [`Self::spill`], but `combine` decides what is kept of each partition that has records.
    /// It must push its records in key order.
    pub fn spill_through<E: From<io::Error>>(
        &mut self,
        mut combine: impl FnMut(Sorted, &mut RunWriter) -> Result<(), E>,
    ) -> Result<Run, E> {
        let mut run = RunWriter::new(self.store, &mut self.file, self.buffer.stored_bytes());
        for sorted in self.buffer.sort(self.parallel) {
            let partition = sorted.partition;
            combine(sorted, &mut run)?;
            run.end_partition(partition);
        }
        let run = run.finish()?;
        self.clear_buffer();
        Ok(run)
    }

    /// Empties the buffer through `visit`, in order, without making a run.
    pub(crate) fn drain<E>(&mut self, visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        self.buffer.sort(self.parallel).into_iter().flatten().try_for_each(visit)?;
        self.clear_buffer();
        Ok(())
    }

    /// Empties the buffer, but keeps the memory that ordinary records take. A vector grows by
    /// doubling, so that can be twice the size at which the buffer is full.
    fn clear_buffer(&mut self) {
        self.buffer_bytes = self.max_bytes.min(self.buffer_bytes + self.buffer_bytes / 4);
        self.buffer.clear(2 * self.buffer_bytes);
    }
}

impl Sorted<'_> {
    /// Copies the records to a run of one partition, which outlives the sort buffer.
    pub fn into_run(mut self, store: &Store) -> io::Result<Run> {
        let mut file = SpillFile::default();
        let mut run = RunWriter::on_disk(store, &mut file);
        self.try_for_each(|record| run.push(record))?;
        run.end_partition(0);
        run.finish()
    }
}
