//! The sort buffer: records in memory, and their sort by partition and key.
//!
//! Records stay where they were appended. What is sorted is an array with one [`Entry`] for each,
//! first by the prefixes that the entries hold, and then by [`break_ties`] where those are equal.

use protocol::prefetch::prefetch;
use rayon::slice::ParallelSliceMut;

use crate::entry::{Entry, PREFIX_BYTES};
use crate::radix::Radix;
use crate::record::{CACHE_LINE, LOOKAHEAD, Record};
use crate::run::{Run, SegmentSize};
use crate::ties::break_ties;

/// The most partitions that a [`Sorter`](crate::Sorter) tells apart.
pub const MAX_PARTITIONS: u32 = 1 << 24;

const KEPT_SCRATCH_BYTES: usize = 64 << 10;

/// Records waiting to be sorted. The memory is reused after a spill that copies them out.
pub(crate) struct SortBuffer {
    /// Stored records back to back. Offsets are 32-bit, so none may start beyond 4 GiB.
    records: Vec<u8>,
    /// One for each record, with the record's offset as its position.
    entries: Vec<Entry>,
    /// How many bytes of an entry the partition number takes: 0 for one partition, and at most 3.
    partition_bytes: usize,
    /// For each partition, the stored size of the records that were pushed since the last sort.
    stored_bytes: Vec<u64>,
    radix: Radix<Entry>,
    /// Room to join the pieces of a key.
    scratch: Vec<u8>,
}

impl SortBuffer {
    pub fn new(partitions: u32) -> SortBuffer {
        assert!((1..=MAX_PARTITIONS).contains(&partitions));
        let partition_bits = u32::BITS - (partitions - 1).leading_zeros();
        SortBuffer {
            records: Vec::new(),
            entries: Vec::new(),
            partition_bytes: partition_bits.div_ceil(8) as usize,
            stored_bytes: vec![0; partitions as usize],
            radix: Radix::default(),
            scratch: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, partition: u32, record: Record) {
        let offset = self.records.len() as u32;
        let entry = Entry::in_partition(partition, self.partition_bytes, record.key(), offset);
        self.entries.push(entry);
        self.stored_bytes[partition as usize] += record.stored_len() as u64;
        record.store(&mut self.records);
    }

    /// Takes a record that is all key, and consists of these pieces.
    #[inline]
    pub fn push_key(&mut self, partition: u32, pieces: &[&[u8]]) {
        if let [key] = pieces {
            return self.push(partition, Record::of_key(key));
        }
        let mut key = std::mem::take(&mut self.scratch);
        key.clear();
        pieces.iter().for_each(|piece| key.extend_from_slice(piece));
        self.push(partition, Record::of_key(&key));
        if key.len() <= KEPT_SCRATCH_BYTES {
            self.scratch = key;
        }
    }

    /// The bytes that the records and their entries take.
    #[inline]
    pub fn memory(&self) -> usize {
        self.records.len() + size_of_val(&self.entries[..])
    }

    /// The size of a run that is a copy of these records.
    pub fn stored_bytes(&self) -> usize {
        self.records.len()
    }

    /// The size of the run that [`Self::take_as_run`] would make.
    pub fn indexed_bytes(&self) -> usize {
        self.records.len() + self.entries.len() * size_of::<u32>()
    }

    /// Forgets the records, and gives back the memory beyond `keep_bytes` that a huge one took.
    pub fn clear(&mut self, keep_bytes: usize) {
        self.records.clear();
        self.records.shrink_to(keep_bytes);
        self.entries.clear();
    }

    /// Sorts, and returns each partition that has records. The caller must then clear the buffer.
    pub fn sort(&mut self, parallel: bool) -> Vec<Sorted<'_>> {
        if parallel {
            self.entries.par_sort_unstable();
        } else {
            self.radix.sort(&mut self.entries, Entry::top_word);
        }
        let partition_bytes = self.partition_bytes;
        let mut partitions = Vec::new();
        let mut rest = &mut self.entries[..];
        while let Some(first) = rest.first() {
            let partition = first.partition(partition_bytes);
            let count = rest.partition_point(|entry| entry.partition(partition_bytes) == partition);
            let (entries, later) = rest.split_at_mut(count);
            break_ties(entries, &self.records, PREFIX_BYTES - partition_bytes, &mut self.radix);
            let stored_bytes = std::mem::take(&mut self.stored_bytes[partition as usize]);
            partitions.push(Sorted { partition, entries, records: &self.records, stored_bytes });
            rest = later;
        }
        partitions
    }

    /// Sorts, and gives the records away as a run without copying them. The buffer is left empty.
    pub fn take_as_run(&mut self, parallel: bool) -> Run {
        let sizes: Vec<_> = self.sort(parallel).iter().map(Sorted::size).collect();
        let order = self.entries.drain(..).map(|entry| entry.position() as u32).collect();
        let mut records = std::mem::take(&mut self.records);
        records.shrink_to_fit();
        Run::indexed(records, order, &sizes)
    }
}

/// The records of one partition of a spill, in order.
#[derive(Clone)]
pub struct Sorted<'a> {
    pub(crate) partition: u32,
    /// The entries of the records that are yet to come.
    entries: &'a [Entry],
    /// All records of the sort buffer, into which the entries point.
    records: &'a [u8],
    /// The stored size of the whole partition.
    stored_bytes: u64,
}

impl Sorted<'_> {
    /// The size of the partition. It is right only before the first record is taken.
    fn size(&self) -> SegmentSize {
        SegmentSize {
            partition: self.partition,
            records: self.entries.len(),
            stored_bytes: self.stored_bytes,
        }
    }
}

impl<'a> Iterator for Sorted<'a> {
    type Item = Record<'a>;

    #[inline]
    fn next(&mut self) -> Option<Record<'a>> {
        if let Some(ahead) = self.entries.get(LOOKAHEAD) {
            prefetch(self.records, ahead.position());
            prefetch(self.records, ahead.position() + CACHE_LINE);
        }
        let entry = self.entries.split_off_first()?;
        Some(Record::at(self.records, entry.position()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.entries.len(), Some(self.entries.len()))
    }
}

impl ExactSizeIterator for Sorted<'_> {}
