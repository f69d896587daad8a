//! Reads the records of a segment back, from memory or block by block from a spill file.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use protocol::prefetch::prefetch;

use crate::pages::{PAGE_BYTES, Pages, damaged};
use crate::record::{CACHE_LINE, Incomplete, LOOKAHEAD, Record};
use crate::run::{Place, Segment, SegmentInfo};
use crate::store::Store;
use crate::tournament::Cursor;

/// How far ahead a reader prefetches records that follow each other. The processor would do this
/// by itself for a few streams, but not for as many as a merge reads.
const PREFETCH_BYTES: usize = 256;

const LONG_RECORD_BYTES: usize = 1 << 20;

/// A cursor over one segment.
pub(crate) struct SegmentReader<'a> {
    store: &'a Store,
    /// Stored records: all of them if they are in memory, and otherwise the current block.
    block: Cow<'a, [u8]>,
    /// The current record's bytes in `block`, without its header.
    record: Range<usize>,
    key_len: usize,
    /// The offsets in `block` of the records to come, or `None` if they follow each other.
    order: Option<&'a [u32]>,
    /// Where further blocks come from, or `None` if the segment is in memory.
    disk: Option<DiskBlocks>,
}

/// A segment on disk that is being read.
struct DiskBlocks {
    pages: Pages,
    /// The positions that have not been read yet.
    unread: Range<u64>,
    /// The size of a block, unless a record needs more.
    block_bytes: usize,
    longest_record: usize,
}

impl<'a> SegmentReader<'a> {
    /// `block_bytes` is about how much to read at a time, should the segment be on disk.
    pub fn open(store: &'a Store, segment: &Segment<'a>, block_bytes: usize) -> Self {
        let Range { start, end } = segment.info.positions;
        match segment.place {
            Place::Memory(records) => Self::over(store, &records[start as usize..end as usize]),
            Place::Indexed { records, order } => SegmentReader {
                order: Some(&order[start as usize..end as usize]),
                ..Self::over(store, records)
            },
            Place::Disk(pages) => Self::on_disk(store, pages.clone(), &segment.info, block_bytes),
        }
    }

    pub fn on_disk(store: &'a Store, pages: Pages, info: &SegmentInfo, block_bytes: usize) -> Self {
        let unread = info.positions.clone();
        let longest_record = info.longest_record as usize;
        let disk = DiskBlocks { pages, unread, block_bytes, longest_record };
        SegmentReader { disk: Some(disk), ..Self::over(store, &[]) }
    }

    fn over(store: &'a Store, records: &'a [u8]) -> Self {
        let block = Cow::Borrowed(records);
        SegmentReader { store, block, record: 0..0, key_len: 0, order: None, disk: None }
    }

    pub fn is_on_disk(&self) -> bool {
        self.disk.is_some()
    }

    /// The most that the reader will allocate, which is nothing for a segment in memory.
    pub fn memory(&self) -> usize {
        self.disk.as_ref().map_or(0, |disk| disk.memory_for(disk.longest_record))
    }

    #[inline]
    pub fn record(&self) -> Record<'_> {
        Record { bytes: &self.block[self.record.clone()], key_len: self.key_len }
    }

    /// Moves to the record that is stored at `offset` of the block, if all of it is there.
    #[inline(always)]
    fn move_to(&mut self, offset: usize) -> Result<(), Incomplete> {
        let record = Record::load(&self.block[offset..])?;
        let end = offset + record.stored_len();
        self.record = end - record.bytes.len()..end;
        self.key_len = record.key_len;
        Ok(())
    }

    /// Reads a block that starts with what is at `offset` of this one, and has at least `needed`
    /// bytes. Returns false if the segment ends at `offset`.
    #[cold]
    fn next_block(&mut self, offset: usize, needed: usize) -> io::Result<bool> {
        let kept = self.block.len() - offset;
        self.record = 0..0;
        let Some(disk) = self.disk.as_mut().filter(|disk| !disk.unread.is_empty()) else {
            self.block = Cow::Borrowed(&[]);
            return if kept == 0 { Ok(false) } else { Err(damaged()) };
        };
        let block = self.block.to_mut();
        block.copy_within(offset.., 0);
        // The block grows for a long record, and shrinks again after it.
        let capacity = disk.memory_for(needed);
        block.truncate(capacity);
        block.shrink_to(capacity);
        block.reserve_exact(capacity - block.len());

        let mut end = disk.unread.start + (needed.max(disk.block_bytes) - kept) as u64;
        // Nothing is read beyond a long record, so that its memory is given back right after it.
        if needed <= disk.block_bytes.max(LONG_RECORD_BYTES) {
            end = end.next_multiple_of(PAGE_BYTES as u64);
        }
        let positions = disk.unread.start..end.min(disk.unread.end);
        disk.unread.start = positions.end;
        self.store.note_read(positions.end - positions.start);
        disk.pages.read(positions, block, kept)?;
        Ok(true)
    }
}

impl Cursor for SegmentReader<'_> {
    #[inline]
    fn advance(&mut self) -> io::Result<bool> {
        let mut offset = self.record.end;
        let mut ahead = offset + PREFETCH_BYTES;
        if let Some(order) = &mut self.order {
            let Some(&next) = order.split_off_first() else { return Ok(false) };
            offset = next as usize;
            ahead = *order.get(LOOKAHEAD).unwrap_or(&next) as usize;
        }
        prefetch(&self.block, ahead);
        prefetch(&self.block, ahead + CACHE_LINE);

        while let Err(Incomplete { needed }) = self.move_to(offset) {
            let outcome = self.next_block(offset, needed);
            if !outcome.map_err(|error| self.store.explain("read", error))? {
                return Ok(false);
            }
            offset = 0;
        }
        Ok(true)
    }

    #[inline]
    fn key(&self) -> &[u8] {
        self.record().key()
    }
}

impl DiskBlocks {
    /// The size of the buffer for a record of this size. Only whole pages are read into it.
    fn memory_for(&self, record_bytes: usize) -> usize {
        self.block_bytes.max(record_bytes) + SLACK_BYTES
    }
}

/// A reader's buffer is this much larger than its blocks, for a part of a page at either end.
pub(crate) const SLACK_BYTES: usize = 2 * PAGE_BYTES;
