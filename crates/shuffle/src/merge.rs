//! The second half of the external merge sort: merges the segments of one partition.
//!
//! Each segment on disk needs a read buffer, so the memory bounds how many can be merged at once.
//! If there are more, extra passes first merge groups of them into longer segments on disk.

use std::io;
use std::iter::Peekable;

use crate::reader::{SLACK_BYTES, SegmentReader};
use crate::record::Record;
use crate::run::{Place, Run, Segment};
use crate::store::{SpillFile, Store};
use crate::tournament::Tournament;
use crate::writer::RunWriter;

/// With smaller reads, merging many runs at once costs more than another pass would.
const MIN_BLOCK_BYTES: usize = 8 << 10;
const MAX_BLOCK_BYTES: usize = 128 << 10;
/// If the blocks of all segments are larger than this, they leave the cache before they are merged.
const CACHED_BYTES: usize = 4 << 20;

/// So many segments on disk are merged at once whatever the memory, since fewer make no progress.
const MIN_FAN_IN: usize = 2;

/// The records of a partition, in key order.
pub struct Merged<'a> {
    readers: Tournament<SegmentReader<'a>>,
}

impl<'a> Merged<'a> {
    fn new(readers: Vec<SegmentReader<'a>>) -> Self {
        Merged { readers: Tournament::new(readers) }
    }

    #[inline]
    pub fn next_record(&mut self) -> io::Result<Option<Record<'_>>> {
        Ok(self.readers.next_item()?.map(SegmentReader::record))
    }

    /// Moves to the next record, and says whether there is one.
    #[inline]
    pub fn advance(&mut self) -> io::Result<bool> {
        Ok(self.readers.next_item()?.is_some())
    }

    /// The record that was moved to last. There must be one.
    #[inline]
    pub fn record(&self) -> Record<'_> {
        self.readers.current().record()
    }
}

/// Merges `segments` with `memory` bytes of read buffers.
///
/// Each extra pass writes to one file, so a merge opens at most one file per pass.
pub fn merge<'a>(
    store: &'a Store,
    segments: &[Segment<'a>],
    memory: usize,
) -> io::Result<Merged<'a>> {
    let on_disk = segments.iter().filter_map(Segment::pages).count();
    // Blocks take at most half of the memory, so that a few long records cause no extra pass.
    let share = memory.min(2 * CACHED_BYTES) / 2 / on_disk.max(1);
    let block_bytes = share.saturating_sub(SLACK_BYTES).clamp(MIN_BLOCK_BYTES, MAX_BLOCK_BYTES);
    let passes = Passes { store, memory, block_bytes };

    let open = |segment| SegmentReader::open(store, segment, block_bytes);
    let mut readers: Vec<_> = segments.iter().map(open).collect();
    while !passes.can_merge_at_once(&readers) {
        readers = passes.shorten(readers)?;
    }
    Ok(Merged::new(readers))
}

/// The extra passes of one merge.
struct Passes<'a> {
    store: &'a Store,
    /// What the read buffers of one group may take together.
    memory: usize,
    /// The size of a block, unless its segment has a longer record.
    block_bytes: usize,
}

impl<'a> Passes<'a> {
    fn can_merge_at_once(&self, readers: &[SegmentReader]) -> bool {
        let on_disk = readers.iter().filter(|reader| reader.is_on_disk()).count();
        on_disk <= MIN_FAN_IN || memory_of(readers) <= self.memory
    }

    /// One pass. It merges groups from the front until the readers that are left fit the memory,
    /// so no more is written again than must be. Only neighbours are merged, which keeps equal
    /// keys in the order of their runs.
    fn shorten(&self, readers: Vec<SegmentReader<'a>>) -> io::Result<Vec<SegmentReader<'a>>> {
        let mut excess = memory_of(&readers).saturating_sub(self.memory);
        let mut file = SpillFile::default();
        let mut waiting = readers.into_iter().peekable();
        let mut shortened = Vec::new();
        while excess > 0 && waiting.len() > 1 {
            // A group must free the excess, rounded up to whole buffers, and one for its result.
            let buffer_bytes = self.block_bytes + SLACK_BYTES;
            let enough = excess + (buffer_bytes - 1) + buffer_bytes;
            let group = take_group(&mut waiting, enough.min(self.memory));
            let freed = memory_of(&group);
            let merged = self.merge_to_disk(group, &mut file)?;
            excess = (excess + merged.memory()).saturating_sub(freed);
            shortened.push(merged);
        }
        shortened.extend(waiting);
        Ok(shortened)
    }

    /// Merges a group into one segment at the end of `file`, and returns a reader of it.
    fn merge_to_disk(
        &self,
        group: Vec<SegmentReader<'a>>,
        file: &mut SpillFile,
    ) -> io::Result<SegmentReader<'a>> {
        let mut merged = Merged::new(group);
        let mut run = RunWriter::on_disk(self.store, file);
        while let Some(record) = merged.next_record()? {
            run.push(record)?;
        }
        run.end_partition(0);
        let Run { place: Place::Disk(pages), segments } = run.finish()? else {
            unreachable!("the run was started on disk")
        };
        Ok(SegmentReader::on_disk(self.store, pages, &segments[0], self.block_bytes))
    }
}

fn memory_of(readers: &[SegmentReader]) -> usize {
    readers.iter().map(SegmentReader::memory).sum()
}

/// As many of the next readers as fit in `memory`, and in any case [`MIN_FAN_IN`] from disk.
fn take_group<'a>(
    readers: &mut Peekable<impl Iterator<Item = SegmentReader<'a>>>,
    memory: usize,
) -> Vec<SegmentReader<'a>> {
    let mut group = Vec::new();
    let mut used = 0;
    let mut on_disk = 0;
    while let Some(reader) =
        readers.next_if(|next| on_disk < MIN_FAN_IN || used + next.memory() <= memory)
    {
        used += reader.memory();
        if reader.is_on_disk() {
            on_disk += 1;
        }
        group.push(reader);
    }
    group
}
