//! Reads the records of a segment back.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use protocol::prefetch::prefetch;

use crate::buffer::LOOKAHEAD;
use crate::record::{HEADER_BYTES, Record};
use crate::store::{OnDisk, Store};
use crate::tournament::Cursor;

pub(crate) struct SegmentReader<'a> {
    store: &'a Store,
    /// The whole segment if it is in memory, else a block of it.
    window: Cow<'a, [u8]>,
    /// The current record's bytes in `window`.
    record: Range<usize>,
    key_len: usize,
    /// The offsets of the records to come, unless they follow each other.
    order: Option<&'a [u32]>,
    /// What is still on disk, and the checksum so far.
    unread: Option<(OnDisk, crc32fast::Hasher)>,
    /// At least the longest record.
    block_bytes: usize,
}

impl<'a> SegmentReader<'a> {
    pub fn in_memory(store: &'a Store, bytes: &'a [u8]) -> Self {
        let window = Cow::Borrowed(bytes);
        SegmentReader {
            store,
            window,
            record: 0..0,
            key_len: 0,
            order: None,
            unread: None,
            block_bytes: 0,
        }
    }

    pub fn in_order(store: &'a Store, bytes: &'a [u8], order: &'a [u32]) -> Self {
        SegmentReader { order: Some(order), ..Self::in_memory(store, bytes) }
    }

    pub fn on_disk(store: &'a Store, segment: OnDisk, block_bytes: usize) -> Self {
        SegmentReader {
            unread: Some((segment, Default::default())),
            block_bytes,
            ..Self::in_memory(store, &[])
        }
    }

    /// The most that the reader will hold, which is nothing for a segment in memory.
    pub fn memory(&self) -> usize {
        self.block_bytes
    }

    #[inline]
    pub fn record(&self) -> Record<'_> {
        Record { bytes: &self.window[self.record.clone()], key_len: self.key_len }
    }

    /// Reads until the window holds `needed` bytes after the current record. False at the end.
    #[cold]
    fn refill(&mut self, needed: usize) -> io::Result<bool> {
        let kept = self.window.len() - self.record.end;
        let available =
            self.unread.as_ref().map_or(0, |(OnDisk { range, .. }, _)| range.end - range.start);
        let left = kept as u64 + available;
        let is_possible = left >= needed as u64 && needed <= self.block_bytes;
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "it is damaged");
        let Some((OnDisk { file, range, checksum }, so_far)) =
            self.unread.as_mut().filter(|_| is_possible)
        else {
            return if left == 0 { Ok(false) } else { Err(damaged()) };
        };
        let count = available.min((self.block_bytes - kept) as u64);
        let window = self.window.to_mut();
        window.copy_within(self.record.end.., 0);
        window.resize(kept + count as usize, 0);
        file.read_exact_at(&mut window[kept..], range.start)?;
        range.start += count;
        so_far.update(&window[kept..]);
        if range.is_empty() && so_far.clone().finalize() != *checksum {
            return Err(damaged());
        }
        self.record = 0..0;
        Ok(true)
    }
}

impl Cursor for SegmentReader<'_> {
    #[inline]
    fn advance(&mut self) -> io::Result<bool> {
        // The hardware does not follow as many streams as a merge has.
        let mut ahead = self.record.end + 256;
        if let Some(order) = &mut self.order {
            let Some(&next) = order.split_off_first() else { return Ok(false) };
            (self.record.end, ahead) =
                (next as usize, *order.get(LOOKAHEAD).unwrap_or(&next) as usize);
        }
        prefetch(&self.window, ahead);
        prefetch(&self.window, ahead + 64);
        loop {
            match Record::load(&self.window[self.record.end..]) {
                Ok(record) => {
                    let start = self.record.end + HEADER_BYTES;
                    (self.record, self.key_len) =
                        (start..start + record.bytes.len(), record.key_len);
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
