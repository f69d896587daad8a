//! Finds out whether a table would gain by outgrowing the cache.
//!
//! If equal keys come close together, as in a file that is sorted by them, a small table combines
//! as much as a large one and is faster. If they are scattered, a small table combines little. In
//! a prototype, a small table cut the time for clustered keys from 0.81 s to 0.61 s, and raised
//! that for scattered keys from 0.46 s to 1.12 s.
//!
//! So a table starts on probation. It is drained whenever it would leave the cache, and a sample of
//! the drained keys is remembered. Once many of those come back, probation ends and the table grows.

use super::entries::Entries;

/// So many keys, with their index and values, stay in the second-level cache.
pub const CACHED_KEYS: usize = 8000;

/// One key in about this many is sampled, always or never.
const SAMPLE_ONE_IN: usize = 32;

/// The probation ends when more than one in this many sampled keys have been seen before.
const RETURNED_ONE_IN: usize = 10;

const FILTER_BITS: usize = 1 << 20;

#[derive(Default)]
pub struct Probation {
    /// The sampled keys so far, as a Bloom filter with one hash. It is empty until its first use.
    seen: Vec<u64>,
}

impl Probation {
    pub fn has_drained(&self) -> bool {
        !self.seen.is_empty()
    }

    /// Samples the keys of a table that is about to be drained, and says whether so many of them
    /// were drained before that a larger table would pay.
    #[cold]
    pub fn keys_come_back<V: Default>(&mut self, entries: &Entries<V>) -> bool {
        self.seen.resize(FILTER_BITS / 64, 0);
        let mut sampled = 0;
        let mut returned = 0;
        for key in entries.sample(SAMPLE_ONE_IN) {
            // It is the high bits of the hash that the sampled keys have in common.
            let position = key.hash() as usize % FILTER_BITS;
            let word = &mut self.seen[position / 64];
            let bit = 1 << (position % 64);
            if *word & bit != 0 {
                returned += 1;
            }
            *word |= bit;
            sampled += 1;
        }
        RETURNED_ONE_IN * returned > sampled
    }
}
