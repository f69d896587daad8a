//! The small side of a replicated join, as a mapper holds it.
//!
//! This is the unchained hash table of Birler and others, *Simple, Efficient, and Robust Hash Tables
//! for Join Processing*. The rows lie in the order of their buckets, put there by a counting sort.
//! A directory says where each bucket ends, and has a Bloom filter of 16 bits for its keys. So a key
//! that is not there mostly costs one look at the directory, and all rows of one that is lie together.
//!
//! ```text
//! directory   end << 16 | filter,  end << 16 | filter,  ...
//! rows        key length, row length, key, row,  key length, ...
//! ```

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::prefetch::prefetch;
use protocol::text::human_size;
use protocol::{LineReader, split_key};
use record::{BATCH, Spans};

use crate::shared::combining::hash_of;
use crate::shared::side_file::{self, Rereadable};

/// What a message offers to a user whose replicated join cannot be done.
pub const OTHER_STRATEGIES: &str = "join-repartition, join-semi or join-bloom";

const CACHE_LINE_BYTES: usize = 64;
const FILTER_BITS: u32 = 16;
const LENGTH_BYTES: usize = size_of::<u32>();
const HEADER_BYTES: usize = 2 * LENGTH_BYTES;
/// The tab and the line break of a line in the file.
const MARK_BYTES: usize = 2;
const ENTRY_BYTES: usize = size_of::<u64>();
const FILTER_MASK: u64 = (1 << FILTER_BITS) - 1;

/// There is a bucket for so many bytes of the file, so that most buckets lie in a cache line or two.
const TEXT_BYTES_PER_BUCKET: usize = 48;
/// A directory of this many buckets stays in the cache, so a small table gets more than its share.
const CACHED_BUCKETS: usize = 1 << 14;

pub struct HashTable {
    /// An entry of zeros, and then one for each bucket. So each starts where the one before ends.
    directory: Vec<u64>,
    rows: Vec<u8>,
    first_row: Option<Vec<u8>>,
}

/// The rows of one bucket, which may have other keys too.
pub type Bucket<'t> = &'t [u8];

/// What a key's hash comes to.
#[derive(Clone, Copy, Default)]
struct Probe {
    /// The place of its bucket's entry in the directory.
    entry: usize,
    /// The bits that it sets in that bucket's filter.
    bits: u64,
}

/// One line of `mr-join small`.
#[derive(Clone, Copy, Default)]
struct Line<'a> {
    key: &'a [u8],
    row: &'a [u8],
    probe: Probe,
}

impl Line<'_> {
    fn stored_len(&self) -> usize {
        HEADER_BYTES + self.key.len() + self.row.len()
    }
}

impl HashTable {
    /// The memory that a row takes, with its share of the directory.
    #[inline]
    pub fn bytes_for_row(key_len: usize, row_len: usize) -> usize {
        let text_bytes = key_len + row_len + MARK_BYTES;
        HEADER_BYTES
            + key_len
            + row_len
            + (text_bytes * ENTRY_BYTES).div_ceil(TEXT_BYTES_PER_BUCKET)
    }

    /// Reads a file or a job's folder twice. It fails if the table would not fit in `memory`.
    pub fn read(path: &Path, memory: usize) -> Result<HashTable> {
        let too_large = || {
            format!(
                "the small side does not fit in the task's {}; \
                 raise --memory, or use {OTHER_STRATEGIES}",
                human_size(memory as u64)
            )
        };
        let file = Rereadable::new(path)?;
        let text_bytes = side_file::len(file.path())? as usize;
        ensure!(text_bytes <= memory, too_large());
        let buckets = (text_bytes / TEXT_BYTES_PER_BUCKET).max(text_bytes.clamp(1, CACHED_BUCKETS));
        let mut table =
            HashTable { directory: vec![0; 1 + buckets], rows: Vec::new(), first_row: None };
        // The reader supplies a last line break that the file lacks.
        ensure!(table.count(file.open()?)? <= text_bytes, "it is cut off");
        let row_bytes = table.sizes_to_starts();
        ensure!(
            row_bytes + text_bytes / TEXT_BYTES_PER_BUCKET * ENTRY_BYTES <= memory,
            too_large()
        );
        table.rows = vec![0; row_bytes];
        table.fill(file.open()?).context("it has changed while it was read")?;
        Ok(table)
    }

    /// The first pass, which leaves each bucket's size where its end will be. Returns the bytes read.
    fn count(&mut self, lines: LineReader<impl Read>) -> Result<usize> {
        let mut text_bytes = 0;
        self.each_batch(lines, |table, batch| {
            table.first_row.get_or_insert_with(|| batch[0].row.to_vec());
            for line in batch {
                let entry = &mut table.directory[line.probe.entry];
                *entry = (*entry + ((line.stored_len() as u64) << FILTER_BITS)) | line.probe.bits;
                text_bytes += line.key.len() + line.row.len() + MARK_BYTES;
            }
            Ok(())
        })?;
        Ok(text_bytes)
    }

    /// Replaces each size by the sum of those before it, and returns the sum of all.
    fn sizes_to_starts(&mut self) -> usize {
        let mut start = 0;
        for entry in &mut self.directory {
            let size = *entry >> FILTER_BITS;
            *entry = (start << FILTER_BITS) | (*entry & FILTER_MASK);
            start += size;
        }
        start as usize
    }

    /// The second pass. Each row moves its bucket's start on, until that is the bucket's end.
    fn fill(&mut self, lines: LineReader<impl Read>) -> Result<()> {
        self.each_batch(lines, |table, batch| {
            let mut starts = [0; BATCH];
            for (line, start) in batch.iter().zip(&mut starts) {
                *start = table.end_at(line.probe.entry);
                table.directory[line.probe.entry] += (line.stored_len() as u64) << FILTER_BITS;
                prefetch(&table.rows, *start);
                prefetch(&table.rows, *start + line.stored_len());
            }
            for (line, start) in batch.iter().zip(starts) {
                let place = table.rows.get_mut(start..start + line.stored_len());
                let (header, text) = place.context("it has grown")?.split_at_mut(HEADER_BYTES);
                header[..LENGTH_BYTES].copy_from_slice(&(line.key.len() as u32).to_le_bytes());
                header[LENGTH_BYTES..].copy_from_slice(&(line.row.len() as u32).to_le_bytes());
                text[..line.key.len()].copy_from_slice(line.key);
                text[line.key.len()..].copy_from_slice(line.row);
            }
            Ok(())
        })
    }

    /// Gives `visit` the lines by batches, whose entries are on their way into the cache.
    #[inline(always)]
    fn each_batch(
        &mut self,
        mut lines: LineReader<impl Read>,
        mut visit: impl FnMut(&mut HashTable, &[Line]) -> Result<()>,
    ) -> Result<()> {
        while let Some(block) = lines.next_block()? {
            let mut batch = [Line::default(); BATCH];
            let mut count = 0;
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', block) {
                let (key, row) = split_key(&block[start..end]);
                ensure!(key.len() < end - start, "it is not from `mr-join small`");
                batch[count] = Line { key, row, probe: self.probe(&block[start..], key.len()) };
                count += 1;
                start = end + 1;
                if count == BATCH || start == block.len() {
                    visit(self, &batch[..count])?;
                    count = 0;
                }
            }
        }
        Ok(())
    }

    /// Hashes the first `len` bytes of `text`, and starts to fetch their entry.
    #[inline(always)]
    fn probe(&self, text: &[u8], len: usize) -> Probe {
        let hash = hash_of(text, len);
        // The high bits pick the bucket, by Lemire's multiplication, and the low ones the filter's.
        let bucket = (u128::from(hash) * (self.directory.len() as u128 - 1)) >> 64;
        let bit = |nibble: u32| 1 << ((hash >> (4 * nibble)) % u64::from(FILTER_BITS));
        let probe = Probe { entry: 1 + bucket as usize, bits: bit(0) | bit(1) | bit(2) };
        prefetch(&self.directory, probe.entry);
        probe
    }

    #[inline(always)]
    fn end_at(&self, entry: usize) -> usize {
        (self.directory[entry] >> FILTER_BITS) as usize
    }

    /// The probe phase, for a batch of keys. Each key that the table may have gets its bucket in
    /// `found`, and that bucket starts on its way into the cache.
    #[inline(never)]
    pub fn find_all<'t>(&'t self, keys: Spans, found: &mut [Bucket<'t>; BATCH]) {
        let mut probes = [Probe::default(); BATCH];
        for (probe, &[start, end]) in probes.iter_mut().zip(keys.spans) {
            *probe = self.probe(&keys.text[start as usize..], (end - start) as usize);
        }
        for (Probe { entry, bits }, bucket) in
            probes.into_iter().zip(&mut found[..keys.spans.len()])
        {
            let may_have = self.directory[entry] & bits == bits;
            // Hits and misses come in no order that a branch could predict.
            let start = std::hint::select_unpredictable(may_have, self.end_at(entry - 1), 0);
            let end = std::hint::select_unpredictable(may_have, self.end_at(entry), 0);
            *bucket = &self.rows[start..end];
            prefetch(&self.rows, start);
            let last = end.saturating_sub(1);
            prefetch(&self.rows, last.min(start + CACHE_LINE_BYTES));
            prefetch(&self.rows, last.min(start + 2 * CACHE_LINE_BYTES));
        }
    }

    /// The first row of the file. It is empty if there are no rows.
    pub fn first_row(&self) -> &[u8] {
        self.first_row.as_deref().unwrap_or_default()
    }
}

/// The text of each row in the bucket that has this key.
#[inline(always)]
pub fn rows_with<'t>(mut bucket: Bucket<'t>, key: &[u8]) -> impl Iterator<Item = &'t [u8]> {
    std::iter::from_fn(move || {
        loop {
            let (key_len, rest) = bucket.split_first_chunk()?;
            let (row_len, rest) = rest.split_first_chunk()?;
            let (own_key, rest) = rest.split_at(u32::from_le_bytes(*key_len) as usize);
            let (row, rest) = rest.split_at(u32::from_le_bytes(*row_len) as usize);
            bucket = rest;
            if own_key == key {
                return Some(row);
            }
        }
    })
}
