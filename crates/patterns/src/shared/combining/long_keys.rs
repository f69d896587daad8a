//! An arena for the keys that are too long for an entry, so that none needs an allocation of its own.

use protocol::prefetch::prefetch;

/// The size of the length that precedes each key.
pub const LENGTH_BYTES: usize = size_of::<u32>();

/// The byte of a key that is prefetched besides its start, since the key may straddle cache lines.
const SECOND_PREFETCH: usize = 48;

#[derive(Default)]
pub struct LongKeys {
    /// Keys back to back, each after its length as a little-endian `u32`.
    bytes: Vec<u8>,
}

impl LongKeys {
    /// Stores a key, and returns its offset. That is never 0, because the length comes first.
    #[inline]
    pub fn push(&mut self, key: &[u8]) -> usize {
        self.bytes.extend((key.len() as u32).to_le_bytes());
        let offset = self.bytes.len();
        self.bytes.extend_from_slice(key);
        offset
    }

    #[inline]
    pub fn get(&self, offset: usize) -> &[u8] {
        let (before, from_key) = self.bytes.split_at(offset);
        let len = before.last_chunk().expect("a long key follows its length");
        &from_key[..u32::from_le_bytes(*len) as usize]
    }

    /// Asks for a key ahead of its use. Any offset is allowed.
    #[inline(always)]
    pub fn prefetch(&self, offset: usize) {
        prefetch(&self.bytes, offset.saturating_sub(LENGTH_BYTES));
        prefetch(&self.bytes, offset + SECOND_PREFETCH);
    }

    /// The bytes that the keys and their lengths take.
    #[inline]
    pub fn memory(&self) -> usize {
        self.bytes.len()
    }
}
