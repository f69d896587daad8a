//! Reads the records of a segment back.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use protocol::prefetch::prefetch;

use crate::record::{HEADER_BYTES, Record};
use crate::store::{Place, Segment, Store};
use crate::tournament::Cursor;

pub(crate) struct SegmentReader<'a> {
    store: &'a Store,
    /// The whole segment if it is in memory, else a block of it.
    window: Cow<'a, [u8]>,
    /// The current record's bytes in `window`.
    record: Range<usize>,
    key_len: usize,
    /// What is still on disk.
    unread: Option<(Arc<File>, Range<u64>)>,
    block_bytes: usize,
}

impl<'a> SegmentReader<'a> {
    pub fn new(store: &'a Store, segment: &Segment<'a>, block_bytes: usize) -> Self {
        let Range { start, end } = segment.range;
        match segment.place {
            Place::Memory(bytes) => {
                let window = Cow::Borrowed(&bytes[start as usize..end as usize]);
                SegmentReader { store, window, record: 0..0, key_len: 0, unread: None, block_bytes }
            }
            Place::Disk { file, start: base } => {
                Self::of_file(store, Arc::clone(file), base + start..base + end, block_bytes)
            }
        }
    }

    pub fn of_file(
        store: &'a Store,
        file: Arc<File>,
        range: Range<u64>,
        block_bytes: usize,
    ) -> Self {
        let (window, unread) = (Cow::default(), Some((file, range)));
        SegmentReader { store, window, record: 0..0, key_len: 0, unread, block_bytes }
    }

    pub fn is_on_disk(&self) -> bool {
        self.unread.is_some()
    }

    #[inline]
    pub fn record(&self) -> Record<'_> {
        Record { bytes: &self.window[self.record.clone()], key_len: self.key_len }
    }

    /// Reads until the window holds `needed` bytes after the current record. False at the end.
    #[cold]
    fn refill(&mut self, needed: usize) -> io::Result<bool> {
        let kept = self.window.len() - self.record.end;
        let available = self.unread.as_ref().map_or(0, |(_, range)| range.end - range.start);
        let left = kept as u64 + available;
        let Some((file, range)) = self.unread.as_mut().filter(|_| left >= needed as u64) else {
            let damaged = || io::Error::new(io::ErrorKind::InvalidData, "a record is damaged");
            return if left == 0 { Ok(false) } else { Err(damaged()) };
        };
        let count = available.min((needed.max(self.block_bytes) - kept) as u64);
        let window = self.window.to_mut();
        window.copy_within(self.record.end.., 0);
        window.resize(kept + count as usize, 0);
        window.shrink_to(2 * self.block_bytes);
        file.read_exact_at(&mut window[kept..], range.start)?;
        range.start += count;
        self.record = 0..0;
        Ok(true)
    }
}

impl Cursor for SegmentReader<'_> {
    #[inline]
    fn advance(&mut self) -> io::Result<bool> {
        loop {
            match Record::load(&self.window[self.record.end..]) {
                Ok(record) => {
                    let start = self.record.end + HEADER_BYTES;
                    (self.record, self.key_len) =
                        (start..start + record.bytes.len(), record.key_len);
                    // The hardware does not follow as many streams as a merge has.
                    prefetch(&self.window, self.record.end + 128);
                    prefetch(&self.window, self.record.end + 192);
                    return Ok(true);
                }
                Err(needed) => {
                    if !self.refill(needed).map_err(|error| self.store.explain("read", error))? {
                        return Ok(false);
                    }
                }
            }
        }
    }

    #[inline]
    fn key(&self) -> &[u8] {
        self.record().key()
    }
}
