//! Writes sorted records as a run: in memory if the store has room, and otherwise to a spill file.

use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::record::Record;
use crate::run::{FileRange, Place, Run, SegmentInfo};
use crate::store::{SpillFile, Store};

/// A run on disk is written in blocks of about this size.
const WRITE_BYTES: usize = 256 << 10;

/// Writes a run, and moves it to disk if it outgrows the memory that it could reserve.
pub struct RunWriter<'a> {
    store: &'a Store,
    file: &'a mut SpillFile,
    /// Where the run starts in `file`, should it go there.
    start: u64,
    /// The stored records that are not on disk. While the run is in memory, that is all of them.
    pending: Vec<u8>,
    /// The size beyond which `pending` is written to disk.
    pending_limit: usize,
    /// Whether the run is still in memory. If so, `pending_limit` bytes are reserved in the store.
    in_memory: bool,
    /// The segments that have ended.
    segments: Vec<SegmentInfo>,
    /// How many of `segments` are wholly on disk, and so have their checksum.
    written_segments: usize,
    /// The checksum of what is on disk of the segment after those.
    open_checksum: crc32fast::Hasher,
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
        RunWriter {
            store,
            start: file.len(),
            file,
            pending: Vec::new(),
            pending_limit: WRITE_BYTES,
            in_memory: false,
            segments: Vec::new(),
            written_segments: 0,
            open_checksum: crc32fast::Hasher::new(),
            longest_record: 0,
        }
    }

    /// Appends a record, whose key must not be less than the last one of its partition.
    #[inline]
    pub fn push(&mut self, record: Record) -> io::Result<()> {
        if self.pending.len() + record.stored_len() > self.pending_limit {
            self.write_pending()?;
        }
        self.longest_record = self.longest_record.max(record.stored_len());
        record.store(&mut self.pending);
        Ok(())
    }

    /// Makes the records since the last call the segment of `partition`, unless there are none.
    pub(crate) fn end_partition(&mut self, partition: u32) {
        let start = self.segments.last().map_or(0, |last| last.end);
        let end = self.written_bytes() + self.pending.len() as u64;
        if end == start {
            return;
        }
        self.segments.push(SegmentInfo {
            partition,
            end,
            stored_bytes: end - start,
            longest_record: std::mem::take(&mut self.longest_record) as u32,
            checksum: 0,
        });
    }

    pub(crate) fn finish(mut self) -> io::Result<Run> {
        let place = if self.in_memory {
            // A combiner mostly leaves far less than was reserved.
            self.pending.shrink_to_fit();
            self.store.release(self.pending_limit - self.pending.len());
            Place::Memory(self.pending)
        } else {
            Place::Disk { file: self.write_pending()?, start: self.start }
        };
        Ok(Run { place, segments: self.segments })
    }

    /// Finishes a run that is one segment on disk, for which no partition has been ended.
    pub(crate) fn finish_as_segment(mut self) -> io::Result<FileRange> {
        let file = self.write_pending()?;
        Ok(FileRange {
            file,
            range: self.start..self.file.len(),
            checksum: self.open_checksum.finalize(),
            longest_record: self.longest_record,
        })
    }

    /// How much of the run is on disk.
    fn written_bytes(&self) -> u64 {
        self.file.len() - self.start
    }

    /// Appends the pending records to the file, and returns it. The run is on disk from then on.
    fn write_pending(&mut self) -> io::Result<Arc<File>> {
        self.checksum_pending();
        let appended = self.file.append(self.store, &self.pending);
        let file = appended.map_err(|error| self.store.explain("write", error))?;
        self.pending.clear();
        self.pending.shrink_to(WRITE_BYTES);
        if self.in_memory {
            self.store.release(self.pending_limit);
            self.in_memory = false;
            self.pending_limit = WRITE_BYTES;
        }
        Ok(file)
    }

    /// Adds the pending bytes to the checksums of the segments to which they belong.
    ///
    /// This waits until they are written, so that a run that stays in memory pays for no checksum.
    fn checksum_pending(&mut self) {
        let written_bytes = self.written_bytes();
        let mut from = 0;
        for segment in &mut self.segments[self.written_segments..] {
            let to = (segment.end - written_bytes) as usize;
            self.open_checksum.update(&self.pending[from..to]);
            segment.checksum = std::mem::take(&mut self.open_checksum).finalize();
            from = to;
        }
        self.written_segments = self.segments.len();
        self.open_checksum.update(&self.pending[from..]);
    }
}
