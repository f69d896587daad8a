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

    pub fn write_text(&self, into: &mut Vec<u8>) {
        self.0
            .iter()
            .for_each(|union| into.extend(BASE64.encode(union.serialize(HllType::Hll4)).bytes()));
    }

    pub fn merge_text(&mut self, text: &[u8]) -> Option<()> {
        if !text.is_empty() {
            self.get().update(&HllSketch::deserialize(&BASE64.decode(text).ok()?).ok()?);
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
