//! The small side of a replicated join, as the mappers hold it: its [`text`], and an [`index`] of that.
//!
//! The mappers on one machine share both. They map the files of the text, and the first of them
//! builds the index for all. So the work and the memory do not grow with the number of mappers.

mod index;
mod text;

use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::prefetch::prefetch;
use protocol::sharing::Sharing;
use protocol::split_key;
use protocol::text::human_size;
use rayon::ThreadPoolBuilder;
use record::{BATCH, Spans};
use xxhash_rust::xxh3::xxh3_64;

use crate::shared::combining::hash_of;
use crate::shared::mapped::Bytes;
use crate::shared::memory;
use index::{Candidates, Index};
use text::Text;

/// What a message offers to a user whose replicated join cannot be done.
pub const OTHER_STRATEGIES: &str = "join-repartition, join-semi or join-bloom";

const CACHE_LINE_BYTES: usize = 64;
/// The tab and the line break of a line.
const MARK_BYTES: usize = 2;

/// The memory that a row takes, with its share of the index.
#[inline]
pub fn bytes_for_row(key_len: usize, row_len: usize) -> usize {
    key_len + row_len + MARK_BYTES + index::BYTES_PER_ROW
}

/// The memory that a table may take, under the engine that runs this process or its tasks.
pub fn room() -> Result<usize> {
    Ok(memory::for_data()? * Sharing::if_possible()?.map_or(1, |sharing| sharing.tasks))
}

/// The bytes of a table.
pub struct Loaded {
    text: Text,
    index: Bytes,
}

impl Loaded {
    /// Takes a file or a job's folder. It fails if the table would not fit in the memory.
    pub fn new(path: &Path) -> Result<Loaded> {
        if let Some(Sharing { tasks, folder }) = Sharing::if_possible()?
            && let Ok(real_path) = path.canonicalize()
            && real_path.starts_with(folder.canonicalize()?)
            && let Some(text) = Text::map(path)?
        {
            let name =
                format!("tabmill-index-{:x}", xxh3_64(real_path.as_os_str().as_encoded_bytes()));
            let index = Bytes::built_once(&folder.join(name), || index_of(&text, room()?, tasks))?;
            return Ok(Loaded { text, index });
        }
        let room = memory::for_data()?;
        let text = Text::read(path, room)?.with_context(|| too_large(room))?;
        Ok(Loaded { index: Bytes::Own(index_of(&text, room, 1)?), text })
    }

    pub fn table(&self) -> HashTable<'_> {
        HashTable { text: &self.text, index: Index::new(&self.index, &self.text) }
    }
}

/// The other tasks are waiting, so the one that builds can have their `threads`.
fn index_of(text: &Text, room: usize, threads: usize) -> Result<Vec<u8>> {
    let max_rows = room.saturating_sub(text.len()) / index::BYTES_PER_ROW;
    let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
    pool.install(|| index::build(text, max_rows))?.with_context(|| too_large(room))
}

fn too_large(room: usize) -> String {
    format!(
        "the small side does not fit in the task's {}; raise --memory, or use {OTHER_STRATEGIES}",
        human_size(room as u64)
    )
}

pub struct HashTable<'t> {
    text: &'t Text,
    index: Index<'t>,
}

/// The lines that may have one key.
#[derive(Clone, Copy, Default)]
pub struct Found<'t> {
    /// The next of them. It is empty if there is no more.
    next: &'t [u8],
    later: Candidates<'t>,
}

impl Found<'_> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.next.is_empty()
    }
}

impl<'t> HashTable<'t> {
    /// The probe phase, for a batch of keys. Each step is taken for all of them before the next,
    /// so that their cache misses overlap.
    #[inline(never)]
    pub fn find_all(&self, keys: Spans, found: &mut [Found<'t>; BATCH]) {
        let found = &mut found[..keys.spans.len()];
        let mut probes = [(0, 0); BATCH];
        for (probe, &[start, end]) in probes.iter_mut().zip(keys.spans) {
            let hash = hash_of(&keys.text[start as usize..], (end - start) as usize);
            *probe = (hash, self.index.bucket_of(hash));
        }
        for (found, &(hash, bucket)) in found.iter_mut().zip(&probes) {
            found.later = self.index.candidates(hash, bucket);
        }
        for found in found {
            found.next = self.index.next_line(&mut found.later, self.text);
            let last = found.next.len().saturating_sub(1);
            for line in 0..3 {
                prefetch(found.next, last.min(line * CACHE_LINE_BYTES));
            }
        }
    }

    /// Takes the next row that has been found for this key, and that really has it.
    #[inline(always)]
    pub fn next_row(&self, found: &mut Found<'t>, key: &[u8]) -> Option<&'t [u8]> {
        while !found.is_empty() {
            let line = found.next;
            found.next = self.index.next_line(&mut found.later, self.text);
            if let Some([b'\t', row @ ..]) = line.strip_prefix(key) {
                return Some(row);
            }
        }
        None
    }

    /// The first row of the file. It is empty if there are no rows.
    pub fn first_row(&self) -> &[u8] {
        let text = if self.index.rows() == 0 { &[] } else { self.text.from(0) };
        split_key(text.lines().next().unwrap_or_default()).1
    }
}
