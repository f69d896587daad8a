//! Inserts keys into a filter.
//!
//! A large filter does not fit in the cache, and a key's bits lie anywhere in it. So a bit is not
//! set at once. Its byte is prefetched, and the bit waits in a ring until later bits push it out.

use anyhow::Result;
use protocol::prefetch::prefetch;

use super::filter::Filter;
use super::shape::{Bit, Shape};

/// By the time that this many further bits have come, a prefetched byte has arrived.
const WAITING_BITS: usize = 64;

pub struct Builder {
    /// It lacks the bits that are still waiting.
    filter: Filter,
    /// A place that has not been used yet has an empty mask, which sets nothing.
    waiting: [Bit; WAITING_BITS],
    /// The place in `waiting` of the bit that came last.
    newest: usize,
}

impl Builder {
    /// Starts an empty filter. It fails if that is too large.
    pub fn new(shape: Shape) -> Result<Builder> {
        shape.check_size()?;
        let filter = Filter { bits: vec![0; shape.bytes as usize], shape };
        Ok(Builder { filter, waiting: [Bit::default(); WAITING_BITS], newest: 0 })
    }

    #[inline]
    pub fn insert(&mut self, key: &[u8]) {
        // As local variables, these two stay in registers throughout the loop.
        let bits = &mut self.filter.bits[..];
        let mut newest = self.newest;
        for bit in self.filter.shape.bits_of(key) {
            prefetch(bits, bit.byte);
            newest = (newest + 1) % WAITING_BITS;
            let oldest = std::mem::replace(&mut self.waiting[newest], bit);
            bits[oldest.byte] |= oldest.mask;
        }
        self.newest = newest;
    }

    pub fn finish(mut self) -> Filter {
        for bit in self.waiting {
            self.filter.bits[bit.byte] |= bit.mask;
        }
        self.filter
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_false_negatives_and_about_the_rate_asked_for() {
        const STRANGERS: u64 = 300_000;
        for (keys, rate) in [(1000u64, 0.001), (1000, 0.3), (100_000, 0.01), (10_000_000, 0.1)] {
            let mut builder = Builder::new(Shape::new(keys, rate, [])).unwrap();
            for key in 0..keys {
                builder.insert(&key.to_le_bytes());
            }
            let filter = builder.finish();
            let passes = |key: &u64| filter.may_hold(&key.to_le_bytes());
            assert!((0..keys).all(|key| passes(&key)));
            let false_positives = (keys..keys + STRANGERS).filter(passes).count();
            let found = false_positives as f64 / STRANGERS as f64;
            assert!((0.5 * rate..1.25 * rate).contains(&found), "{keys} keys: {found} for {rate}");
        }
    }
}
