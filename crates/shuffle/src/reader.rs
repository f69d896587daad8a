//! Reads the records of a segment back, from memory or block by block from a spill file.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use protocol::prefetch::prefetch;

use crate::record::{CACHE_LINE, HEADER_BYTES, Incomplete, LOOKAHEAD, Record};
use crate::run::{FileRange, Place, Segment};
use crate::store::Store;
use crate::tournament::Cursor;

/// How far ahead a reader prefetches records that follow each other. The processor would do this
/// by itself for a few streams, but not for as many as a merge reads.
const PREFETCH_BYTES: usize = 256;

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
    /// Its range shrinks to the bytes that have not been read yet.
    unread: FileRange,
    /// The checksum of the bytes that have been read.
    checksum: crc32fast::Hasher,
    /// The size of a block, which is at least that of the longest record.
    block_bytes: usize,
}

impl<'a> SegmentReader<'a> {
    /// `block_bytes` is how much to read at a time, should the segment be on disk.
    pub fn open(store: &'a Store, segment: &Segment<'a>, block_bytes: usize) -> Self {
        let Range { start, end } = segment.positions();
        match segment.place {
            Place::Memory(records) => Self::over(store, &records[start as usize..end as usize]),
            Place::Indexed { records, order } => SegmentReader {
                order: Some(&order[start as usize..end as usize]),
                ..Self::over(store, records)
            },
            Place::Disk { file, start: run_start } => {
                let range = FileRange {
                    file: Arc::clone(file),
                    range: run_start + start..run_start + end,
                    checksum: segment.info.checksum,
                    longest_record: segment.info.longest_record as usize,
                };
                Self::on_disk(store, range, block_bytes)
            }
        }
    }

    /// Reads `block_bytes` at a time, or more if the longest record needs it.
    pub fn on_disk(store: &'a Store, segment: FileRange, block_bytes: usize) -> Self {
        let disk = DiskBlocks {
            block_bytes: block_bytes.max(segment.longest_record),
            unread: segment,
            checksum: crc32fast::Hasher::new(),
        };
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
        self.disk.as_ref().map_or(0, |disk| disk.block_bytes)
    }

    #[inline]
    pub fn record(&self) -> Record<'_> {
        Record { bytes: &self.block[self.record.clone()], key_len: self.key_len }
    }

    /// Moves to the record that is stored at `offset` of the block, if all of it is there.
    #[inline(always)]
    fn move_to(&mut self, offset: usize) -> Result<(), Incomplete> {
        let record = Record::load(&self.block[offset..])?;
        let start = offset + HEADER_BYTES;
        self.record = start..start + record.bytes.len();
        self.key_len = record.key_len;
        Ok(())
    }

    /// Reads a block that starts with what is at `offset` of this one, and has at least `needed`
    /// bytes. Returns false if the segment ends at `offset`.
    #[cold]
    fn next_block(&mut self, offset: usize, needed: usize) -> io::Result<bool> {
        let kept = self.block.len() - offset;
        let unread = self.disk.as_ref().map_or(0, DiskBlocks::unread_bytes);
        let left = kept as u64 + unread;
        if left == 0 {
            return Ok(false);
        }
        let Some(disk) = &mut self.disk else { return Err(damaged()) };
        // No record that was written is longer than the rest of its segment, or than a block.
        if needed as u64 > left || needed > disk.block_bytes {
            return Err(damaged());
        }
        let block = self.block.to_mut();
        block.copy_within(offset.., 0);
        block.resize(left.min(disk.block_bytes as u64) as usize, 0);
        disk.read_exact(&mut block[kept..])?;
        self.record = 0..0;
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
    fn unread_bytes(&self) -> u64 {
        self.unread.range.end - self.unread.range.start
    }

    /// Reads the segment's next bytes. With the last of them, the checksum is compared.
    fn read_exact(&mut self, into: &mut [u8]) -> io::Result<()> {
        self.unread.file.read_exact_at(into, self.unread.range.start)?;
        self.unread.range.start += into.len() as u64;
        self.checksum.update(into);
        if self.unread_bytes() == 0 && self.checksum.clone().finalize() != self.unread.checksum {
            return Err(damaged());
        }
        Ok(())
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged")
}
