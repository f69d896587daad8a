//! The small side of a replicated join, as a mapper holds it.
//!
//! The lines that `mr-join small` wrote are kept as one text. A hash table leads from a key to one
//! of its rows, and any other rows of that key are chained to that one. So a key with a single row,
//! which is the common case, takes no step through the chain.

use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Result, ensure};
use protocol::prefetch::prefetch;
use protocol::text::human_size;
use protocol::{count_lines, split_key};
use record::{BATCH, Keys, Spans};

use super::splice::width_of;
use crate::shared::combining::Table;
use crate::shared::side_file;

/// What a message offers to a user whose replicated join cannot be done.
pub const OTHER_STRATEGIES: &str = "join-repartition, join-semi or join-bloom";

const CACHE_LINE_BYTES: usize = 64;

pub struct HashTable {
    /// Lines of `key<TAB>row`, each with its line break.
    text: Vec<u8>,
    /// For each key, the row that came last.
    heads: Table<Entry>,
    /// All other rows.
    chained: Vec<Entry>,
}

/// Where one row is, and which row of the same key comes next.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// The row's place in the text. That is never 0, since a key and a tab come before it.
    start: usize,
    len: u32,
    /// The next row's place among the chained ones, counted from 1.
    next: Option<NonZeroU32>,
}

impl Entry {
    /// Whether this is the default value, which the table gives to a new key.
    #[inline]
    fn is_vacant(&self) -> bool {
        self.start == 0
    }
}

impl HashTable {
    /// The most memory that a row takes: its line, with a tab and a line break, and its slot.
    #[inline]
    pub fn bytes_for_row(key_len: usize, row_len: usize) -> usize {
        key_len + row_len + 2 + Table::<Entry>::bytes_for_key(key_len)
    }

    /// Reads a file or a job's folder. It fails if the table would not fit in `memory`.
    pub fn read(path: &Path, memory: usize) -> Result<HashTable> {
        let too_large = || {
            format!(
                "the small side does not fit in the task's {}; \
                 raise --memory, or use {OTHER_STRATEGIES}",
                human_size(memory as u64)
            )
        };
        let text_bytes = side_file::len(path)? as usize;
        ensure!(text_bytes <= memory, too_large());
        // With a byte to spare, the read that finds the end of the file need not grow the buffer.
        let mut text = Vec::with_capacity(text_bytes + 1);
        side_file::read_all(path, &mut text)?;

        let row_count = count_lines(&text) as usize;
        let slot_bytes = row_count * Table::<Entry>::bytes_for_key(0);
        ensure!(text_bytes + slot_bytes <= memory && row_count < u32::MAX as usize, too_large());
        ensure!(text.is_empty() || text.ends_with(b"\n"), "it is cut off");
        HashTable::build(text, row_count)
    }

    /// The build phase of the hash join. Keys go in by batches, so that their cache misses overlap.
    fn build(text: Vec<u8>, row_count: usize) -> Result<HashTable> {
        let mut heads = Table::<Entry>::with_capacity(row_count);
        let mut chained = Vec::new();
        let mut keys = Keys::default();
        let mut entries = [Entry::default(); BATCH];
        let mut line_start = 0;
        for line_end in memchr::memchr_iter(b'\n', &text) {
            let line = &text[line_start..line_end];
            line_start = line_end + 1;
            let (key, row) = split_key(line);
            let has_tab = key.len() < line.len();
            ensure!(has_tab, "it is not from `mr-join small`");

            let start = line_end - row.len();
            entries[keys.count()] = Entry { start, len: row.len() as u32, next: None };
            keys.begin().extend_from_slice(key);
            keys.keep();
            if keys.is_full() || line_start == text.len() {
                heads.look_up(keys.take(), |index, head| {
                    push_front(head, entries[index], &mut chained);
                });
            }
        }
        Ok(HashTable { text, heads, chained })
    }

    /// The probe phase, for a batch of keys. Each key that the table has gets its first row in
    /// `found`, and that row's text starts on its way into the cache.
    #[inline(always)]
    pub fn find_all<'t>(&'t self, keys: Spans, found: &mut [Option<&'t Entry>; BATCH]) {
        self.heads.find_all(keys, |index, head| {
            found[index] = Some(head);
            prefetch(&self.text, head.start);
            prefetch(&self.text, head.start + CACHE_LINE_BYTES);
        });
    }

    /// The text of each row of a key, given the first one.
    #[inline(always)]
    pub fn rows<'t>(&'t self, head: &'t Entry) -> impl Iterator<Item = &'t [u8]> {
        let next = |entry: &&Entry| self.chained.get(entry.next?.get() as usize - 1);
        std::iter::successors(Some(head), next)
            .map(|entry| &self.text[entry.start..][..entry.len as usize])
    }

    /// The number of fields of the first row. It is 1 if there are no rows.
    pub fn first_width(&self) -> usize {
        let first_line = self.text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let (_key, row) = split_key(first_line);
        width_of(row)
    }
}

/// Makes `entry` the head of a key's chain. The head that it replaces moves to `chained`.
#[inline(always)]
fn push_front(head: &mut Entry, entry: Entry, chained: &mut Vec<Entry>) {
    let earlier = std::mem::replace(head, entry);
    if !earlier.is_vacant() {
        chained.push(earlier);
        head.next = NonZeroU32::new(chained.len() as u32);
    }
}
