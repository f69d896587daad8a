//! The filter's bits, and how many it takes.

use anyhow::{Result, ensure};
use protocol::prefetch::prefetch;
use protocol::text::human_size;
use record::{Kind, Type};
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// Enough for 1.7 billion keys at an error rate of 1%.
pub const MAX_BYTES: u64 = 2 << 30;
pub const MAX_HASHES: u32 = 64;
/// Sizes are rounded up to this, so that machines whose logarithms differ still agree.
const STEP_BYTES: u64 = 64;
/// The fill varies by chance, and the rate that was asked for should hold all the same.
const MARGIN: f64 = 1.03;
const WAITING_BITS: usize = 64;

/// What filters must share to be merged.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub seed: u64,
    pub bytes: u64,
    pub hashes: u32,
    /// Of the key's columns, or empty for one text column or a whole row.
    pub kinds: Vec<Kind>,
}

impl Shape {
    pub fn new(capacity: u64, error_rate: f64, key: impl IntoIterator<Item = Type>) -> Shape {
        let hashes = (-error_rate.log2()).round().clamp(1.0, MAX_HASHES.into());
        let bits = -hashes * capacity as f64 / (1.0 - error_rate.powf(1.0 / hashes)).ln();
        let steps = (MARGIN * bits / 8.0 / STEP_BYTES as f64).ceil() as u64;
        let bytes = steps.max(1).saturating_mul(STEP_BYTES);
        Shape { seed: 0, bytes, hashes: hashes as u32, kinds: kinds_of(key) }
    }

    /// The best that `bytes` allow, if that is less than this shape needs.
    pub fn within(self, bytes: u64) -> Shape {
        let bytes = (bytes.min(MAX_BYTES) / STEP_BYTES * STEP_BYTES).clamp(STEP_BYTES, self.bytes);
        let hashes = (u64::from(self.hashes) * bytes / self.bytes).max(1) as u32;
        Shape { bytes, hashes, ..self }
    }

    /// The byte and the mask of each of a key's bits.
    #[inline(always)]
    fn places(&self, key: &[u8]) -> impl Iterator<Item = (usize, u8)> + use<> {
        let (hash, bits) = (xxh3_128_with_seed(key, self.seed), u128::from(8 * self.bytes));
        (0..u64::from(self.hashes)).map(move |index| {
            let mixed = (hash as u64).wrapping_add(index.wrapping_mul((hash >> 64) as u64));
            // Without this, a key whose step is small would set one bit many times.
            let mixed = (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let bit = ((u128::from(mixed) * bits) >> 64) as usize;
            (bit / 8, 1 << (bit % 8))
        })
    }
}

fn kinds_of(key: impl IntoIterator<Item = Type>) -> Vec<Kind> {
    let kinds: Vec<_> = key.into_iter().map(|typed| typed.kind).collect();
    if kinds == [Kind::Text] { Vec::new() } else { kinds }
}

pub struct Filter {
    pub shape: Shape,
    pub bits: Vec<u8>,
}

/// A filter in the making. Each bit waits for its byte to reach the cache.
pub struct Builder {
    filter: Filter,
    waiting: [(usize, u8); WAITING_BITS],
    turn: usize,
}

impl Builder {
    pub fn new(shape: Shape) -> Result<Builder> {
        check_size(shape.bytes)?;
        let filter = Filter { bits: vec![0; shape.bytes as usize], shape };
        Ok(Builder { filter, waiting: [(0, 0); WAITING_BITS], turn: 0 })
    }

    #[inline]
    pub fn insert(&mut self, key: &[u8]) {
        let (bits, mut turn) = (&mut self.filter.bits[..], self.turn);
        for place in self.filter.shape.places(key) {
            prefetch(bits, place.0);
            turn = (turn + 1) % WAITING_BITS;
            let (byte, mask) = std::mem::replace(&mut self.waiting[turn], place);
            bits[byte] |= mask;
        }
        self.turn = turn;
    }

    pub fn finish(mut self) -> Filter {
        self.waiting.into_iter().for_each(|(byte, mask)| self.filter.bits[byte] |= mask);
        self.filter
    }
}

impl Filter {
    #[inline]
    pub fn may_hold(&self, key: &[u8]) -> bool {
        self.shape.places(key).all(|(byte, mask)| self.bits[byte] & mask != 0)
    }

    /// The share of the bits that are set.
    pub fn fill(&self) -> f64 {
        set_bits(&self.bits) as f64 / (8 * self.shape.bytes) as f64
    }
}

pub fn set_bits(bytes: &[u8]) -> u64 {
    bytes.iter().map(|byte| u64::from(byte.count_ones())).sum()
}

/// Refuses a filter before any memory is taken for it.
pub fn check_size(bytes: u64) -> Result<()> {
    let (size, memory) = (human_size(bytes), crate::shared::memory::for_data()? as u64);
    ensure!(
        bytes <= MAX_BYTES,
        "a filter of {size} is beyond the limit of {}; lower --capacity, or raise --error-rate",
        human_size(MAX_BYTES)
    );
    ensure!(
        bytes <= memory.max(1 << 20) || !protocol::task::under_engine(),
        "a filter of {size} does not fit in the task's {}; raise --memory or --error-rate",
        human_size(memory)
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_false_negatives_and_about_the_rate_asked_for() {
        for (keys, rate) in [(1000u64, 0.001), (1000, 0.3), (100_000, 0.01), (10_000_000, 0.1)] {
            let mut filter = Builder::new(Shape::new(keys, rate, [])).unwrap();
            (0..keys).for_each(|key| filter.insert(&key.to_le_bytes()));
            let filter = filter.finish();
            assert!((0..keys).all(|key| filter.may_hold(&key.to_le_bytes())));
            let strangers =
                (keys..keys + 300_000).filter(|key| filter.may_hold(&key.to_le_bytes()));
            let found = strangers.count() as f64 / 300_000.0;
            assert!((0.5 * rate..1.25 * rate).contains(&found), "{keys} keys: {found} for {rate}");
        }
    }
}
