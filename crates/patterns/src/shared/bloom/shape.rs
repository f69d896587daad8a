//! All of a filter but its bits: its size, its hashing and the types of its key.

use std::fmt;

use anyhow::{Result, ensure};
use protocol::task;
use protocol::text::human_size;
use record::{Column, Kind, Type};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::shared::memory;

/// This is enough for 1.7 billion keys at an error rate of 1%.
const MAX_BYTES: u64 = 2 << 30;
const MAX_HASHES: u32 = 64;
/// A filter of this size is allowed whatever the task's memory.
const ALWAYS_ALLOWED_BYTES: u64 = 1 << 20;
/// Sizes are rounded up to a multiple of this, so that machines whose logarithms differ in their
/// last digit still agree.
const STEP_BYTES: u64 = 64;
/// The share of set bits varies by chance. With this many more bits than the formula gives, the
/// error rate that was asked for holds all the same.
const MARGIN: f64 = 1.03;
/// This is 2⁶⁴ divided by the golden ratio, the multiplier of Fibonacci hashing.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Two filters can be merged only if their shapes are equal.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub seed: u64,
    /// The size of the array of bits. It is never 0.
    pub bytes: u64,
    /// The number of bits that each key sets, from 1 to `MAX_HASHES`.
    pub hashes: u32,
    /// The type of each column of the key. It is empty for one text column and for a whole row,
    /// and such a filter may be tested with any number of text columns.
    pub kinds: Vec<Kind>,
}

/// The place of one bit in the array.
#[derive(Clone, Copy, Default)]
pub(super) struct Bit {
    pub byte: usize,
    pub mask: u8,
}

impl Shape {
    /// The smallest shape that has this error rate when it holds `capacity` keys.
    ///
    /// With n keys, m bits and k hashes, the rate is p = (1 − e^(−kn/m))^k. The best k is −log₂ p,
    /// and m follows from solving the formula with k rounded. See Broder and Mitzenmacher,
    /// *Network Applications of Bloom Filters*.
    pub fn new(capacity: u64, error_rate: f64, key: impl IntoIterator<Item = Type>) -> Shape {
        let hashes = (-error_rate.log2()).round().clamp(1.0, MAX_HASHES.into());
        let bits = -hashes * capacity as f64 / (1.0 - error_rate.powf(1.0 / hashes)).ln();
        let steps = (MARGIN * bits / 8.0 / STEP_BYTES as f64).ceil() as u64;
        let bytes = steps.max(1).saturating_mul(STEP_BYTES);

        let mut kinds: Vec<Kind> = key.into_iter().map(|typed| typed.kind).collect();
        if kinds == [Kind::Text] {
            kinds.clear();
        }
        Shape { seed: 0, bytes, hashes: hashes as u32, kinds }
    }

    /// This shape, shrunk to at most `limit` bytes at the price of a higher error rate.
    pub fn within(self, limit: u64) -> Shape {
        let rounded_limit = limit.min(MAX_BYTES) / STEP_BYTES * STEP_BYTES;
        let bytes = rounded_limit.clamp(STEP_BYTES, self.bytes);
        // The best number of hashes is in proportion to the bits per key.
        let hashes = (u64::from(self.hashes) * bytes / self.bytes).max(1) as u32;
        Shape { bytes, hashes, ..self }
    }

    #[inline]
    pub fn bit_count(&self) -> u64 {
        8 * self.bytes
    }

    /// The bits of a key. Stored filters depend on this function, so it must never change.
    ///
    /// They come from one 128-bit hash by the double hashing of Kirsch and Mitzenmacher.
    #[inline(always)]
    pub(super) fn bits_of(&self, key: &[u8]) -> impl Iterator<Item = Bit> + use<> {
        let hash = xxh3_128_with_seed(key, self.seed);
        let start = hash as u64;
        let step = (hash >> 64) as u64;
        let bit_count = u128::from(self.bit_count());
        (0..u64::from(self.hashes)).map(move |index| {
            let value = start.wrapping_add(index.wrapping_mul(step));
            // Without this mixing, a key whose step is small would set one bit many times.
            let mixed = (value ^ (value >> 32)).wrapping_mul(MIXER);
            // The high half of the product is below `bit_count`, and takes no division.
            let bit = ((u128::from(mixed) * bit_count) >> 64) as usize;
            Bit { byte: bit / 8, mask: 1 << (bit % 8) }
        })
    }

    /// Refuses a filter that is too large. Call it before any memory is taken for one.
    pub(super) fn check_size(&self) -> Result<()> {
        let size = human_size(self.bytes);
        let memory = memory::for_data()? as u64;
        ensure!(
            self.bytes <= MAX_BYTES,
            "a filter of {size} is beyond the limit of {}; lower --capacity, or raise --error-rate",
            human_size(MAX_BYTES)
        );
        // In a pipe, no other task shares the machine's memory.
        if task::under_engine() {
            ensure!(
                self.bytes <= memory.max(ALWAYS_ALLOWED_BYTES),
                "a filter of {size} does not fit in the task's {}; raise --memory or --error-rate",
                human_size(memory)
            );
        }
        Ok(())
    }

    /// Fails unless filters of the two shapes can be merged.
    pub fn must_match(&self, other: &Shape) -> Result<()> {
        ensure!(
            self == other,
            "the filters do not match: one has {self}, and another {other}; \
             build them with the same --capacity, --error-rate and key types"
        );
        Ok(())
    }

    /// The types of the key's columns as the user writes them, such as `text,num`.
    pub fn key(&self) -> String {
        if self.kinds.is_empty() {
            return Kind::Text.to_string();
        }
        let names: Vec<String> = self.kinds.iter().map(Kind::to_string).collect();
        names.join(",")
    }

    /// The columns with which to look a key up: those `given`, read in the filter's own types.
    /// If none are given, a typed key is taken from the first columns.
    pub fn columns(&self, given: &[Column]) -> Result<Vec<Column>> {
        let mut columns = given.to_vec();
        if columns.is_empty() {
            columns.extend((0..self.kinds.len()).map(Column::at));
        }
        let mismatch =
            || format!("the filter's keys are {}, so --key must give such columns", self.key());
        ensure!(self.kinds.is_empty() || self.kinds.len() == columns.len(), mismatch());
        for (place, column) in columns.iter_mut().enumerate() {
            let wanted = self.kinds.get(place).copied().unwrap_or(Kind::Text);
            ensure!(column.kind.is_none_or(|kind| kind == wanted), mismatch());
            column.kind = Some(wanted);
            column.descending = false;
        }
        Ok(columns)
    }

    /// Reads what `Display` wrote, and nothing else.
    pub(super) fn parse(text: &str) -> Option<Shape> {
        let mut settings = text.split(' ');
        let mut value_after = |prefix: &str| settings.next()?.strip_prefix(prefix);
        let seed = value_after("seed=")?.parse().ok()?;
        let bit_count: u64 = value_after("bits=")?.parse().ok()?;
        let hashes = value_after("hashes=")?.parse().ok()?;
        let kinds = match value_after("key=")? {
            "text" => Vec::new(),
            names => names.split(',').map(parse_kind).collect::<Option<_>>()?,
        };
        let shape = Shape { seed, bytes: bit_count / 8, hashes, kinds };
        let is_in_range = shape.bytes > 0 && (1..=MAX_HASHES).contains(&hashes);
        // Writing it again shows up anything that was skipped or rounded above.
        (is_in_range && shape.to_string() == text).then_some(shape)
    }
}

/// The shape as it stands in a stored filter and in messages.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Shape { seed, hashes, .. } = self;
        write!(f, "seed={seed} bits={} hashes={hashes} key={}", self.bit_count(), self.key())
    }
}

/// Reads the name of a type with the one parser that knows them, which is that of columns.
fn parse_kind(name: &str) -> Option<Kind> {
    format!("1:{name}").parse::<Column>().ok()?.kind
}
