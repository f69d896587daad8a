//! A Count-Min sketch, which is also known as a counting Bloom filter.
//!
//! Each of a few hashes picks one counter in an array of its own. A key raises its counters, and so
//! do other keys that share them. So the least of a key's counters is an estimate of its count that
//! is never too low. The filters of several splits add up, counter by counter.

use bstr::ByteSlice;
use protocol::prefetch::prefetch;
use record::{parse_count, push_count};

const HASHES: usize = 4;
/// The number of counters for each hash. A hash is 16 bits of the key's one 128-bit hash.
const WIDTH: usize = 1 << u16::BITS;
const COUNTERS: usize = HASHES * WIDTH;
/// The counters travel in chunks of this many, each chunk as one line.
const CHUNK_COUNTERS: usize = 1 << 12;
pub const CHUNKS: usize = COUNTERS / CHUNK_COUNTERS;

/// A mapper counts in 32 bits, so that its filter fits the cache. Sums of filters take 64.
pub trait Counter: Copy + Ord + Default + Into<u64> {}

impl Counter for u32 {}
impl Counter for u64 {}

pub struct CountingFilter<T> {
    /// The arrays of all hashes, one after another.
    counters: Box<[T; COUNTERS]>,
}

/// The indexes of a key's counters.
#[inline(always)]
fn indexes_of(hash: u128) -> [usize; HASHES] {
    std::array::from_fn(|array| array * WIDTH + usize::from((hash >> (16 * array)) as u16))
}

impl<T: Counter> CountingFilter<T> {
    pub fn new() -> Self {
        // Going through a vector keeps the large array off the stack.
        let counters = vec![T::default(); COUNTERS].try_into().ok();
        CountingFilter { counters: counters.expect("the vector has the length of the array") }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u128) {
        for index in indexes_of(hash) {
            prefetch(&self.counters[..], index);
        }
    }

    #[inline(always)]
    pub fn estimate(&self, hash: u128) -> T {
        indexes_of(hash).map(|index| self.counters[index]).into_iter().min().unwrap_or_default()
    }

    /// Appends `gap:count` and a space for each counter of a chunk that is not 0. The gap is its
    /// distance from the one written before it, or from the start of the chunk.
    pub fn write_chunk(&self, chunk: usize, into: &mut Vec<u8>) {
        let counters = &self.counters[chunk * CHUNK_COUNTERS..][..CHUNK_COUNTERS];
        let mut previous = 0;
        for (index, &count) in counters.iter().enumerate() {
            if count != T::default() {
                push_count(into, (index - previous) as u64);
                into.push(b':');
                push_count(into, count.into());
                into.push(b' ');
                previous = index;
            }
        }
    }
}

impl CountingFilter<u32> {
    /// Counts so many occurrences of a key, and returns its new estimate.
    ///
    /// This is the conservative update of Estan and Varghese (2002). A counter that is already
    /// above the new estimate stays as it is, which keeps the errors of other keys down.
    #[inline(always)]
    pub fn add(&mut self, hash: u128, count: u32) -> u32 {
        let estimate = self.estimate(hash) + count;
        for index in indexes_of(hash) {
            self.counters[index] = self.counters[index].max(estimate);
        }
        estimate
    }
}

impl CountingFilter<u64> {
    /// Adds the counters that [`Self::write_chunk`] wrote. `None` if the text is not of that form.
    pub fn add_chunk(&mut self, chunk: usize, text: &[u8]) -> Option<()> {
        let counters = self.counters.chunks_mut(CHUNK_COUNTERS).nth(chunk)?;
        let mut index = 0usize;
        for entry in text.split(|&byte| byte == b' ').filter(|entry| !entry.is_empty()) {
            let (gap, count) = entry.split_once_str(":")?;
            index = index.checked_add(parse_count(gap)? as usize)?;
            let counter = counters.get_mut(index)?;
            *counter = counter.checked_add(parse_count(count)?)?;
        }
        Some(())
    }
}

/// The most by which an estimate is likely to be too high, in a filter of this many rows.
///
/// This is Cormode and Muthukrishnan's bound. Each hash exceeds it with a chance of at most 1/e, so
/// all four do for fewer than 2% of the keys.
pub fn error_bound(rows: u64) -> u64 {
    (std::f64::consts::E * rows as f64 / WIDTH as f64).ceil() as u64
}
