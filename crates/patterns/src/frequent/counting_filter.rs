//! A counting Bloom filter. A key's count is at most the least of its counters.

use protocol::prefetch::prefetch;
use record::{parse_count, push_count};

const HASHES: usize = 4;
/// Each hash has counters of its own.
const WIDTH: usize = 1 << 16;
/// The counters on one line of the wire.
pub const CHUNK: usize = 1 << 12;
pub const CHUNKS: usize = HASHES * WIDTH / CHUNK;

pub struct CountingFilter<T>(pub Box<[T; HASHES * WIDTH]>);

#[inline(always)]
fn places(hash: u128) -> [usize; HASHES] {
    std::array::from_fn(|index| index * WIDTH + usize::from((hash >> (16 * index)) as u16))
}

impl<T: Copy + Ord + Default + Into<u64>> CountingFilter<T> {
    pub fn new() -> Self {
        CountingFilter(
            vec![T::default(); HASHES * WIDTH].try_into().ok().expect("the length is right"),
        )
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u128) {
        places(hash).into_iter().for_each(|place| prefetch(&self.0[..], place));
    }

    #[inline(always)]
    pub fn estimate(&self, hash: u128) -> T {
        places(hash).map(|place| self.0[place]).into_iter().min().unwrap_or_default()
    }

    /// Appends the counters of a chunk that are not 0, each as `gap:count` and a space.
    pub fn write_chunk(&self, chunk: usize, into: &mut Vec<u8>) {
        let mut last = 0;
        for (at, &count) in self.0[chunk * CHUNK..][..CHUNK]
            .iter()
            .enumerate()
            .filter(|(_, count)| **count != T::default())
        {
            push_count(into, (at - std::mem::replace(&mut last, at)) as u64);
            into.push(b':');
            push_count(into, count.into());
            into.push(b' ');
        }
    }
}

impl CountingFilter<u32> {
    /// Returns the new estimate. Counters above it need not rise, which keeps others' errors down.
    #[inline(always)]
    pub fn add(&mut self, hash: u128) -> u32 {
        let estimate = self.estimate(hash) + 1;
        places(hash).into_iter().for_each(|place| self.0[place] = self.0[place].max(estimate));
        estimate
    }
}

impl CountingFilter<u64> {
    pub fn add_chunk(&mut self, chunk: usize, text: &[u8]) -> Option<()> {
        let (counters, mut at) = (self.0.chunks_mut(CHUNK).nth(chunk)?, 0usize);
        for entry in text.split(|&byte| byte == b' ').filter(|entry| !entry.is_empty()) {
            let (gap, count) = bstr::ByteSlice::split_once_str(entry, ":")?;
            at = at.checked_add(parse_count(gap)? as usize)?;
            let counter = counters.get_mut(at)?;
            *counter = counter.checked_add(parse_count(count)?)?;
        }
        Some(())
    }
}

/// By how much an estimate may be too high, for all but one key in e to the `HASHES`.
pub fn error_bound(rows: u64) -> u64 {
    (std::f64::consts::E * rows as f64 / WIDTH as f64).ceil() as u64
}
