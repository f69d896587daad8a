//! The index of the small side, which leads from a key's hash to the places of its lines.
//!
//! This is the unchained hash table of Birler and others, *Simple, Efficient, and Robust Hash Tables
//! for Join Processing*. Each line has an entry, and the entries lie in the order of their buckets.
//! A directory says where each bucket ends, and has a Bloom filter of 16 bits for its keys. So a key
//! that is not there mostly costs one look at the directory.
//!
//! ```text
//! the number of buckets in each partition
//! the directory    0,  end << 16 | filter,  end << 16 | filter,  ...
//! the entries      high bits of the hash | place,  length,  ...
//! ```
//!
//! It is built on all cores, in two steps. Each chunk of the text is hashed, and its entries are dealt
//! out to partitions. Each partition, which fits the cache, is then put in order by a counting sort.

use anyhow::{Result, ensure};
use memchr::memchr_iter;
use protocol::prefetch::prefetch;
use protocol::split_key;
use rayon::iter::{IntoParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::text::{Chunk, Text};
use crate::shared::combining::hash_of;

/// The index is made of bytes, so that it can be a file.
type Word = [u8; size_of::<u64>()];
type StoredEntry = [u8; size_of::<u64>() + size_of::<u32>()];

#[derive(Clone, Copy)]
struct Entry {
    /// The high bits of the key's hash, and below them the place of the line.
    word: u64,
    /// That of the line, without its line break.
    len: u32,
}

impl Entry {
    fn store(self) -> StoredEntry {
        let bytes = (u128::from(self.word) | u128::from(self.len) << u64::BITS).to_le_bytes();
        *bytes.first_chunk().expect("an entry is shorter")
    }

    #[inline(always)]
    fn load([word @ .., a, b, c, d]: StoredEntry) -> Entry {
        Entry { word: u64::from_le_bytes(word), len: u32::from_le_bytes([a, b, c, d]) }
    }
}

/// The low bits of a hash pick its partition.
const PARTITION_BITS: u32 = 8;
const PARTITIONS: usize = 1 << PARTITION_BITS;
const FILTER_BITS: u32 = 16;
const FILTER_MASK: u64 = (1 << FILTER_BITS) - 1;

const FOREIGN: &str = "it is not from `mr-join small`";

const ROWS_PER_BUCKET: usize = 2;
/// A directory of this many buckets stays in the cache, so a small table gets more than its share.
const CACHED_BUCKETS: usize = 1 << 14;
const MIN_CHUNK_BYTES: usize = 1 << 20;
const CHUNKS_PER_THREAD: usize = 4;

/// What a row takes in the index, and once more for its entry while that is built.
pub const BYTES_PER_ROW: usize = 2 * size_of::<StoredEntry>() + size_of::<Word>() / ROWS_PER_BUCKET;

/// How a hash is divided up.
#[derive(Clone, Copy)]
struct Shape {
    /// An entry has its place in so many low bits. They are at least [`PARTITION_BITS`].
    place_bits: u32,
    buckets_per_partition: usize,
}

impl Shape {
    fn new(text: &Text, buckets_per_partition: usize) -> Shape {
        Shape { place_bits: text.place_bits().max(PARTITION_BITS), buckets_per_partition }
    }

    #[inline(always)]
    fn place_mask(self) -> u64 {
        !(u64::MAX << self.place_bits)
    }

    /// The bucket of a hash or an entry within its partition, by Lemire's multiplication.
    #[inline(always)]
    fn bucket(self, hash: u64) -> usize {
        let high_bits = hash & !self.place_mask();
        ((u128::from(high_bits) * self.buckets_per_partition as u128) >> u64::BITS) as usize
    }

    /// The bits that a hash or an entry sets in its bucket's filter.
    #[inline(always)]
    fn filter(self, hash: u64) -> u64 {
        let bit = |nibble: u32| 1 << ((hash >> self.place_bits >> (4 * nibble)) % 16);
        bit(0) | bit(1) | bit(2)
    }
}

/// The index of these lines, as bytes. It is `None` if they have more than `max_rows`.
pub fn build(text: &Text, max_rows: usize) -> Result<Option<Vec<u8>>> {
    let chunk_bytes = text.len() / (CHUNKS_PER_THREAD * rayon::current_num_threads());
    let chunks = text.chunks(chunk_bytes.max(MIN_CHUNK_BYTES));
    let rows: u64 = chunks.par_iter().map(|chunk| protocol::count_lines(chunk.lines)).sum();
    if rows > max_rows as u64 {
        return Ok(None);
    }
    let rows = rows as usize;
    let buckets = (rows / ROWS_PER_BUCKET).max(CACHED_BUCKETS).next_multiple_of(PARTITIONS);
    let shape = Shape::new(text, buckets / PARTITIONS);
    let dealt = chunks.par_iter().map(|chunk| deal_out(chunk, shape, rows / chunks.len()));
    let dealt = dealt.collect::<Result<Vec<_>>>()?;

    let word_bytes = (2 + buckets) * size_of::<Word>();
    let mut index = vec![0; word_bytes + rows * size_of::<StoredEntry>()];
    let (words, entries) = index.split_at_mut(word_bytes);
    let (words, _) = words.as_chunks_mut();
    let (mut unclaimed, _) = entries.as_chunks_mut();
    words[0] = (shape.buckets_per_partition as u64).to_ne_bytes();
    let directory = &mut words[2..];
    let mut partitions = Vec::new();
    for (number, directory) in directory.chunks_mut(shape.buckets_per_partition).enumerate() {
        let sources: Vec<_> = dealt.iter().map(|of_chunk| &of_chunk[number][..]).collect();
        let first_entry = rows - unclaimed.len();
        let count: usize = sources.iter().map(|source| source.len()).sum();
        let entries = unclaimed.split_off_mut(..count).expect("each row has an entry");
        partitions.push(Partition { sources, first_entry, directory, entries });
    }
    partitions.into_par_iter().for_each(|partition| partition.sort(shape));
    Ok(Some(index))
}

/// The entries of a chunk's lines, by their partition.
fn deal_out(chunk: &Chunk, shape: Shape, likely_rows: usize) -> Result<Vec<Vec<StoredEntry>>> {
    let with_room = |_| Vec::with_capacity(likely_rows / PARTITIONS * 9 / 8);
    let mut partitions: Vec<_> = (0..PARTITIONS).map(with_room).collect();
    let mut start = 0;
    for end in memchr_iter(b'\n', chunk.lines) {
        let line = &chunk.lines[start..end];
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let (key, _) = split_key(line);
        ensure!(key.len() < line.len() && line.len() <= u32::MAX as usize, FOREIGN);
        let hash = hash_of(&chunk.lines[start..], key.len());
        let word = hash & !shape.place_mask() | (chunk.place + start as u64);
        partitions[hash as usize % PARTITIONS].push(Entry { word, len: line.len() as u32 }.store());
        start = end + 1;
    }
    Ok(partitions)
}

/// One partition's share of an index that is being built.
struct Partition<'a> {
    /// Its entries from each chunk.
    sources: Vec<&'a [StoredEntry]>,
    /// How many entries the partitions before it have.
    first_entry: usize,
    directory: &'a mut [Word],
    entries: &'a mut [StoredEntry],
}

impl Partition<'_> {
    /// The sort is stable, so the lines of a key stay in their order.
    fn sort(self, shape: Shape) {
        const ONE_ENTRY: u64 = 1 << FILTER_BITS;
        let entries = || self.sources.iter().copied().flatten().copied();
        let mut directory = vec![0; self.directory.len()];
        for entry in entries() {
            let Entry { word, .. } = Entry::load(entry);
            let bucket = &mut directory[shape.bucket(word)];
            *bucket = (*bucket + ONE_ENTRY) | shape.filter(word);
        }
        // Each size is replaced by the sum of those before it.
        let mut start = self.first_entry as u64 * ONE_ENTRY;
        for bucket in &mut directory {
            let size = *bucket & !FILTER_MASK;
            *bucket = start | (*bucket & FILTER_MASK);
            start += size;
        }
        // Each entry moves its bucket's start on, until that is the bucket's end.
        for entry in entries() {
            let bucket = &mut directory[shape.bucket(Entry::load(entry).word)];
            self.entries[(*bucket >> FILTER_BITS) as usize - self.first_entry] = entry;
            *bucket += ONE_ENTRY;
        }
        for (word, bucket) in self.directory.iter_mut().zip(directory) {
            *word = bucket.to_ne_bytes();
        }
    }
}

/// An index that has been built.
#[derive(Clone, Copy)]
pub struct Index<'i> {
    shape: Shape,
    /// A word of zeros, and then one for each bucket. So each starts where the one before ends.
    directory: &'i [Word],
    entries: &'i [StoredEntry],
}

/// The entries of one bucket that are yet to be compared with a hash.
#[derive(Clone, Copy, Default)]
pub struct Candidates<'i> {
    hash: u64,
    entries: &'i [StoredEntry],
}

impl<'i> Index<'i> {
    pub fn new(bytes: &'i [u8], text: &Text) -> Index<'i> {
        let (words, _) = bytes.as_chunks();
        let shape = Shape::new(text, u64::from_ne_bytes(words[0]) as usize);
        let directory = &words[1..2 + PARTITIONS * shape.buckets_per_partition];
        let (entries, _) = bytes[size_of::<Word>() + size_of_val(directory)..].as_chunks();
        Index { shape, directory, entries }
    }

    pub fn rows(&self) -> usize {
        self.entries.len()
    }

    /// The first step of a lookup. It starts to fetch the directory's word for a hash.
    #[inline(always)]
    pub fn bucket_of(&self, hash: u64) -> usize {
        let first = hash as usize % PARTITIONS * self.shape.buckets_per_partition;
        let bucket = first + self.shape.bucket(hash);
        prefetch(self.directory, bucket + 1);
        bucket
    }

    /// The second step, which starts to fetch the entries. There are none if the filter says no.
    #[inline(always)]
    pub fn candidates(&self, hash: u64, bucket: usize) -> Candidates<'i> {
        let before = u64::from_ne_bytes(self.directory[bucket]);
        let own = u64::from_ne_bytes(self.directory[bucket + 1]);
        let filter = self.shape.filter(hash);
        // Hits and misses come in no order that a branch could predict.
        let start = std::hint::select_unpredictable(own & filter == filter, before, own);
        let entries = &self.entries[(start >> FILTER_BITS) as usize..(own >> FILTER_BITS) as usize];
        prefetch(entries, 0);
        prefetch(entries, 2);
        Candidates { hash, entries }
    }

    /// The next line of `text` whose hash agrees with that of the candidates. It is empty if none does.
    #[inline(always)]
    pub fn next_line<'t>(&self, candidates: &mut Candidates, text: &'t Text) -> &'t [u8] {
        while let Some(&entry) = candidates.entries.split_off_first() {
            let Entry { word, len } = Entry::load(entry);
            if (word ^ candidates.hash) >> self.shape.place_bits == 0 {
                return &text.from(word & self.shape.place_mask())[..len as usize];
            }
        }
        &[]
    }
}
