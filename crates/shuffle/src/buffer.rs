//! Records in memory, and their sort.

use std::ops::Range;

use protocol::prefetch::prefetch;
use rayon::slice::ParallelSliceMut;

use crate::radix::Radix;
use crate::record::{Record, leading_bytes};

/// How many records ahead a pass over sorted entries asks for their bytes.
pub(crate) const LOOKAHEAD: usize = 12;

/// What is sorted in a record's place, as one number:
///
/// ```text
/// | 11 bytes of the key | how many of them are real, or 12 if more follow | 32-bit offset |
/// ```
///
/// Where entries tie and more follows, they take the next 11 bytes and are sorted again. So a
/// comparison never leaves the array, however long a prefix the keys share, and the offset makes
/// the sort stable. In the first round the partition number takes the top of the 11 bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

const WINDOW: usize = 11;

impl Entry {
    #[inline]
    fn new(key: &[u8], width: usize, offset: u32) -> Entry {
        let real = if key.len() > width { WINDOW + 1 } else { key.len() };
        let window = leading_bytes(key, width) >> (8 * (WINDOW - width));
        Entry(window | (real as u128) << 32 | u128::from(offset))
    }

    #[inline]
    fn offset(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    fn top_word(&self) -> u64 {
        (self.0 >> 64) as u64
    }

    #[inline]
    fn ties_so_far(self, other: Entry) -> bool {
        self.0 >> 32 == other.0 >> 32 && usize::from((self.0 >> 32) as u8) > WINDOW
    }
}

/// Records waiting to be sorted. Cleared, not freed, between spills to disk.
pub(crate) struct SortBuffer {
    /// Stored records back to back. Offsets are 32-bit, so none may start beyond 4 GiB.
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// How many bytes a partition number takes.
    partition_bytes: usize,
    /// The stored bytes of each partition.
    sizes: Vec<u64>,
    radix: Radix<Entry>,
}

impl SortBuffer {
    pub fn new(partitions: u32) -> SortBuffer {
        assert!((1..=crate::MAX_PARTITIONS).contains(&partitions));
        let partition_bytes = (partitions - 1).checked_ilog(256).map_or(0, |log| log as usize + 1);
        SortBuffer {
            bytes: Vec::new(),
            entries: Vec::new(),
            partition_bytes,
            sizes: vec![0; partitions as usize],
            radix: Radix::default(),
        }
    }

    #[inline]
    pub fn push(&mut self, partition: u32, record: Record) {
        let entry =
            Entry::new(record.key(), WINDOW - self.partition_bytes, self.bytes.len() as u32);
        let top = u128::from(partition) << 96 << (32 - 8 * self.partition_bytes);
        self.entries.push(Entry(entry.0 | top));
        self.sizes[partition as usize] += record.stored_len() as u64;
        record.store(&mut self.bytes);
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&self.entries[..])
    }

    pub fn stored_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Forgets the records, and gives back what a huge one took beyond `keep_bytes`.
    pub fn clear(&mut self, keep_bytes: usize) {
        self.bytes.clear();
        self.bytes.shrink_to(keep_bytes);
        self.entries.clear();
    }

    /// What [`Self::hand_over`] gives away.
    pub fn handed_bytes(&self) -> usize {
        self.bytes.len() + self.entries.len() * size_of::<u32>()
    }

    /// After a sort: the records where they lie, and their offsets in order.
    pub fn hand_over(&mut self) -> (Vec<u8>, Vec<u32>) {
        self.bytes.shrink_to_fit();
        (
            std::mem::take(&mut self.bytes),
            self.entries.drain(..).map(|entry| entry.offset() as u32).collect(),
        )
    }

    /// Sorts, and returns each partition that has records.
    pub fn sort(&mut self, parallel: bool) -> Vec<(u32, Sorted<'_>)> {
        if parallel {
            self.entries.par_sort_unstable();
        } else {
            self.radix.sort(&mut self.entries, Entry::top_word);
        }
        let shift = 32 - 8 * self.partition_bytes;
        let partition_of = |entry: &Entry| (entry.0 >> 96 >> shift) as u32;
        let (mut partitions, mut rest) = (Vec::new(), &mut self.entries[..]);
        while let Some(partition) = rest.first().map(partition_of) {
            let count = rest.partition_point(|entry| partition_of(entry) == partition);
            let (entries, later) = rest.split_at_mut(count);
            break_ties(entries, &self.bytes, WINDOW - self.partition_bytes, &mut self.radix);
            let stored_bytes = std::mem::take(&mut self.sizes[partition as usize]);
            partitions.push((partition, Sorted { entries, bytes: &self.bytes, stored_bytes }));
            rest = later;
        }
        partitions
    }
}

/// Finishes the sort of entries that are in order by the first `depth` bytes of their keys.
fn break_ties(entries: &mut [Entry], bytes: &[u8], depth: usize, radix: &mut Radix<Entry>) {
    // A stack of our own, since keys may share megabytes.
    let mut pending: Vec<(Range<usize>, usize)> = vec![(0..entries.len(), depth)];
    while let Some((range, depth)) = pending.pop() {
        let ties = |pair: &[Entry]| pair[0].ties_so_far(pair[1]);
        let Some(skipped) = entries[range.clone()].windows(2).position(ties) else { continue };
        let start = range.start + skipped;
        let end = start + 1 + entries[start..range.end].windows(2).take_while(|p| ties(p)).count();
        for at in start..end {
            if let Some(ahead) = entries.get(at + LOOKAHEAD) {
                prefetch(bytes, ahead.offset());
            }
            let offset = entries[at].offset();
            entries[at] =
                Entry::new(&record_at(bytes, offset).key()[depth..], WINDOW, offset as u32);
        }
        radix.sort(&mut entries[start..end], Entry::top_word);
        let mut reached = depth + WINDOW;
        if entries[start].ties_so_far(entries[end - 1]) {
            reached += shared_len(&entries[start..end], bytes, reached);
        }
        if range.end - end > 1 {
            pending.push((end..range.end, depth));
        }
        pending.push((start..end, reached));
    }
}

/// How many bytes from `depth` on all these keys have in common.
fn shared_len(entries: &[Entry], bytes: &[u8], depth: usize) -> usize {
    let rest = |entry: &Entry| &record_at(bytes, entry.offset()).key()[depth..];
    let mut shared = rest(&entries[0]);
    for key in entries.iter().map(rest) {
        if !key.starts_with(shared) {
            shared = &shared[..shared.iter().zip(key).take_while(|(a, b)| a == b).count()];
        }
        if shared.is_empty() {
            break;
        }
    }
    shared.len()
}

#[inline]
fn record_at(bytes: &[u8], offset: usize) -> Record<'_> {
    Record::load(&bytes[offset..]).expect("an entry points at a whole record")
}

/// The records of one partition of a spill, in order.
pub struct Sorted<'a> {
    entries: &'a [Entry],
    bytes: &'a [u8],
    pub(crate) stored_bytes: u64,
}

impl<'a> Iterator for Sorted<'a> {
    type Item = Record<'a>;

    #[inline]
    fn next(&mut self) -> Option<Record<'a>> {
        if let Some(ahead) = self.entries.get(LOOKAHEAD) {
            prefetch(self.bytes, ahead.offset());
            prefetch(self.bytes, ahead.offset() + 64);
        }
        Some(record_at(self.bytes, self.entries.split_off_first()?.offset()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.entries.len(), Some(self.entries.len()))
    }
}

impl ExactSizeIterator for Sorted<'_> {}
