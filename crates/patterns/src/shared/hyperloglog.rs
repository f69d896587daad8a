//! An estimate of the number of distinct keys, in fixed memory.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use datasketches::hash::value::raw_bytes;
use datasketches::hll::{HllSketch, HllType, HllUnion};

/// 16,384 registers give a standard error of 0.8%.
const REGISTERS_LOG: u8 = 14;

/// It keeps a short list of hashes while it has few keys.
#[derive(Default)]
pub struct Sketch(Option<Box<HllUnion>>);

impl Sketch {
    pub fn insert(&mut self, key: &[u8]) {
        self.get().update_value(raw_bytes::from_slice(key));
    }

    /// With a checksum, since the library trusts what it reads and may panic at damaged registers.
    pub fn write_text(&self, into: &mut Vec<u8>) {
        if let Some(union) = &self.0 {
            into.extend(to_text(&union.serialize(HllType::Hll4)).bytes());
        }
    }

    pub fn merge_text(&mut self, text: &[u8]) -> Option<()> {
        if !text.is_empty() {
            let decoded = BASE64.decode(text).ok()?;
            let (bytes, _) =
                decoded.split_last_chunk().filter(|(bytes, sum)| checksum(bytes) == **sum)?;
            // The size, a base that keeps each register below 64, and one of the forms that we write.
            let [_, _, _, REGISTERS_LOG, _, _, ..=48, ..=2, ..] = bytes else { return None };
            self.get().update(&HllSketch::deserialize(bytes).ok()?);
        }
        Some(())
    }

    /// The other estimator depends on the order of the keys.
    pub fn estimate(&self) -> u64 {
        self.0.as_ref().map_or(0, |union| union.composite_estimate().round() as u64)
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.0.as_ref().map_or(0, |union| 64 + union.estimated_size())
    }

    fn get(&mut self) -> &mut HllUnion {
        self.0.get_or_insert_with(|| {
            Box::new(HllUnion::new(REGISTERS_LOG).expect("the size is in range"))
        })
    }
}

pub fn to_text(bytes: &[u8]) -> String {
    BASE64.encode([bytes, &checksum(bytes)].concat())
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_beyond_any_hash_are_refused_despite_a_right_checksum() {
        let mut sketch = Sketch::default();
        (0..50_000u32).for_each(|key| sketch.insert(&key.to_le_bytes()));
        let mut bytes = sketch.get().serialize(HllType::Hll4);
        assert!(sketch.merge_text(to_text(&bytes).as_bytes()).is_some());
        bytes[6] = 180;
        assert!(sketch.merge_text(to_text(&bytes).as_bytes()).is_none());
    }
}
