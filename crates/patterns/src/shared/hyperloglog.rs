//! HyperLogLog: an estimate of the number of distinct keys, in fixed memory.
//!
//! The sketch is that of Apache DataSketches. This module adds the text in which a sketch travels
//! from a mapper to a reducer: the library's bytes and then a checksum, in Base64.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use datasketches::hash::value::raw_bytes;
use datasketches::hll::{HllSketch, HllType, HllUnion};

/// 2^14 registers give a standard error of 0.8%.
const REGISTERS_LOG: u8 = 14;

/// The library stores each register as four bits to add to a common base. With a base up to this
/// one, the sum stays below 64, which is more than a hash can give.
const MAX_REGISTER_BASE: u8 = 48;

/// The library's modes are 0 for a list of hashes, 1 for a set of them, and 2 for registers. A
/// higher number means registers of more than four bits, which we never write.
const MAX_MODE: u8 = 2;

/// Roughly what a sketch takes beyond the size that the library reports.
const OVERHEAD: usize = 64;

/// A sketch that can be merged with others. While it has few keys, it only lists their hashes.
#[derive(Default)]
pub struct Sketch {
    /// `None` until it is first needed, so that a group without values costs one word.
    union: Option<Box<HllUnion>>,
}

impl Sketch {
    pub fn insert(&mut self, key: &[u8]) {
        self.union().update_value(raw_bytes::from_slice(key));
    }

    /// Appends the sketch as text. That is nothing for a sketch that was never used.
    pub fn write_text(&self, into: &mut Vec<u8>) {
        if let Some(union) = &self.union {
            into.extend(to_text(&union.serialize(HllType::Hll4)).bytes());
        }
    }

    /// Adds the keys of a sketch from [`Self::write_text`], or returns `None` if `text` is not one.
    ///
    /// The library trusts what it reads, and may panic at damaged registers. So the checksum and
    /// the header are checked first.
    pub fn merge_text(&mut self, text: &[u8]) -> Option<()> {
        if text.is_empty() {
            return Some(());
        }
        let decoded = BASE64.decode(text).ok()?;
        let (bytes, stored_checksum) = decoded.split_last_chunk()?;
        if checksum(bytes) != *stored_checksum || !has_our_header(bytes) {
            return None;
        }
        let other = HllSketch::deserialize(bytes).ok()?;
        self.union().update(&other);
        Some(())
    }

    /// The estimated number of distinct keys.
    ///
    /// The library's default estimator is more accurate, but depends on the order of the keys, so
    /// the answer would change with the splits. The composite estimator does not.
    pub fn estimate(&self) -> u64 {
        self.union.as_ref().map_or(0, |union| union.composite_estimate().round() as u64)
    }

    /// The bytes that the sketch has allocated.
    #[inline]
    pub fn memory(&self) -> usize {
        self.union.as_ref().map_or(0, |union| OVERHEAD + union.estimated_size())
    }

    fn union(&mut self) -> &mut HllUnion {
        self.union.get_or_insert_with(|| {
            Box::new(HllUnion::new(REGISTERS_LOG).expect("the size is in range"))
        })
    }
}

/// The text for a sketch that the library has serialized as `bytes`.
pub fn to_text(bytes: &[u8]) -> String {
    BASE64.encode([bytes, &checksum(bytes)].concat())
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes()
}

/// Whether a serialized sketch starts as one from [`Sketch::write_text`] could.
fn has_our_header(bytes: &[u8]) -> bool {
    let &[_, _, _, registers_log, _, _, register_base, mode, ..] = bytes else { return false };
    registers_log == REGISTERS_LOG && register_base <= MAX_REGISTER_BASE && mode <= MAX_MODE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_beyond_any_hash_are_refused_despite_a_right_checksum() {
        let mut sketch = Sketch::default();
        for key in 0..50_000u32 {
            sketch.insert(&key.to_le_bytes());
        }
        let mut bytes = sketch.union().serialize(HllType::Hll4);
        assert!(sketch.merge_text(to_text(&bytes).as_bytes()).is_some());
        let register_base = &mut bytes[6];
        *register_base = 180;
        assert!(sketch.merge_text(to_text(&bytes).as_bytes()).is_none());
    }
}
