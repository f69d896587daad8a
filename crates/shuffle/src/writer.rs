//! Writes sorted records as a run: in memory if the store has room, and otherwise to a spill file.

use std::io;

use crate::pages::{Marks, PAGE_BYTES, Pages};
use crate::record::{Header, Record};
use crate::run::{Place, Run, SegmentInfo};
use crate::store::{SpillFile, Store};

/// A run on disk is written in blocks of about this size.
const WRITE_BYTES: usize = 512 << 10;

/// Writes a run, and moves it to disk if it outgrows the memory that it could reserve.
pub struct RunWriter<'a> {
    store: &'a Store,
    file: &'a mut SpillFile,
    /// Where the run starts in `file`, should it go there.
    start: u64,
    /// The size of the stored records so far.
    len: u64,
    /// The stored records that are not on disk. While the run is in memory, that is all of them.
    pending: Vec<u8>,
    /// The size beyond which `pending` is written to disk.
    pending_limit: usize,
    /// Whether the run is still in memory. If so, `pending_limit` bytes are reserved in the store.
    in_memory: bool,
    marks: Marks,
    /// The segments that have ended.
    segments: Vec<SegmentInfo>,
    /// The stored size of the longest record since the last segment ended, or 0 if there is none.
    longest_record: usize,
}

impl<'a> RunWriter<'a> {
    /// Starts a run in memory if the store can reserve `expected_bytes` for it, and else on disk.
    pub(crate) fn new(store: &'a Store, file: &'a mut SpillFile, expected_bytes: usize) -> Self {
        let mut writer = RunWriter::on_disk(store, file);
        if store.reserve(expected_bytes) {
            writer.in_memory = true;
            writer.pending_limit = expected_bytes;
        }
        writer.pending.reserve_exact(writer.pending_limit);
        writer
    }

    pub(crate) fn on_disk(store: &'a Store, file: &'a mut SpillFile) -> Self {
        let mut marks = Marks::default();
        marks.note_boundary(0);
        RunWriter {
            store,
            start: file.len(),
            len: 0,
            file,
            pending: Vec::new(),
            pending_limit: WRITE_BYTES,
            in_memory: false,
            marks,
            segments: Vec::new(),
            longest_record: 0,
        }
    }

    /// Appends a record, whose key must not be less than the last one of its partition.
    #[inline]
    pub fn push(&mut self, record: Record) -> io::Result<()> {
        self.count(record.header());
        if self.pending.len() + record.stored_len() > self.pending_limit {
            return self.store_on_disk(record.header(), &[record.bytes]);
        }
        record.store(&mut self.pending);
        Ok(())
    }

    /// The same for a record that is all key, and consists of these pieces. The run goes to disk.
    pub(crate) fn push_key(&mut self, pieces: &[&[u8]]) -> io::Result<()> {
        let len = pieces.iter().map(|piece| piece.len()).sum();
        let header = Header { len, key_len: len };
        self.count(header);
        self.store_on_disk(header, pieces)
    }

    #[inline]
    fn count(&mut self, header: Header) {
        self.longest_record = self.longest_record.max(header.stored_len());
        self.len += header.stored_len() as u64;
        self.marks.note_boundary(self.len);
    }

    /// The record goes chunk by chunk, so that a long one is not held twice.
    #[cold]
    fn store_on_disk(&mut self, header: Header, pieces: &[&[u8]]) -> io::Result<()> {
        self.write_whole_pages()?;
        header.store(&mut self.pending);
        for chunk in pieces.iter().flat_map(|piece| piece.chunks(WRITE_BYTES / 2)) {
            if self.pending.len() + chunk.len() > WRITE_BYTES {
                self.write_whole_pages()?;
            }
            self.pending.extend_from_slice(chunk);
        }
        Ok(())
    }

    /// Makes the records since the last call the segment of `partition`, unless there are none.
    pub(crate) fn end_partition(&mut self, partition: u32) {
        let start = self.segments.last().map_or(0, |last| last.positions.end);
        if self.len > start {
            let longest_record = std::mem::take(&mut self.longest_record) as u32;
            self.segments.push(SegmentInfo::of_bytes(partition, start..self.len, longest_record));
        }
    }

    pub(crate) fn finish(mut self) -> io::Result<Run> {
        let place = if self.in_memory {
            // A combiner mostly leaves far less than was reserved.
            self.pending.shrink_to_fit();
            self.store.release(self.pending_limit - self.pending.len());
            Place::Memory(self.pending)
        } else {
            self.marks.seal(&self.pending);
            self.marks.store(&mut self.pending);
            let file = self.file.append(self.store, &self.pending)?;
            Place::Disk(Pages { file, start: self.start, len: self.len })
        };
        Ok(Run { place, segments: self.segments })
    }

    /// The run is on disk from then on.
    fn write_whole_pages(&mut self) -> io::Result<()> {
        let pages = &self.pending[..self.pending.len() / PAGE_BYTES * PAGE_BYTES];
        self.marks.seal(pages);
        self.file.append(self.store, pages)?;
        self.pending.drain(..pages.len());
        if self.in_memory {
            self.pending.shrink_to(WRITE_BYTES);
            self.store.release(self.pending_limit);
            self.in_memory = false;
            self.pending_limit = WRITE_BYTES;
        }
        Ok(())
    }
}
