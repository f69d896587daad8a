//! A key as the 16 bytes that an entry holds, and its hash.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// The longest key that fits in an entry.
pub const INLINE_BYTES: usize = 15;

/// The position of the tag, which is the last byte, in the high word.
const TAG_SHIFT: u32 = 56;

/// The tag of a long key, in its place.
const LONG: u64 = 0xFF << TAG_SHIFT;

/// Sixteen bytes, as two little-endian words. The last byte is a tag that says what the rest are:
///
/// ```text
///            low word (8 bytes)    high word (7 bytes, and then the tag)
/// none     | 0                   | 0                             | 0          |
/// inline   | the key, padded with zeros                          | length + 1 |
/// long     | the key's hash      | its offset in `LongKeys`      | 0xFF       |
/// ```
///
/// Two inline keys are equal exactly if their packed forms are. A long key that is being looked up
/// has the offset 0, which no stored key has, so it never equals a stored key by its hash alone.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PackedKey {
    low: u64,
    high: u64,
}

/// For each length of an inline key, a mask that keeps that many bytes.
static MASKS: [PackedKey; INLINE_BYTES + 1] = {
    let mut masks = [PackedKey { low: 0, high: 0 }; INLINE_BYTES + 1];
    let mut len = 0;
    while len <= INLINE_BYTES {
        let bits = (1u128 << (8 * len)) - 1;
        masks[len] = PackedKey { low: bits as u64, high: (bits >> 64) as u64 };
        len += 1;
    }
    masks
};

impl PackedKey {
    /// Packs the first `len` bytes of `text`. It is fastest if `text` has 16 bytes or more.
    #[inline(always)]
    pub fn new(text: &[u8], len: usize) -> PackedKey {
        match text.first_chunk() {
            Some(window) if len <= INLINE_BYTES => PackedKey::from_window(window, len),
            _ => PackedKey::from_exact(&text[..len]),
        }
    }

    /// Whether two keys that are being looked up are equal, as far as that shows without their bytes.
    #[inline(always)]
    pub fn is_surely(self, other: PackedKey) -> bool {
        (self.low ^ other.low) | (self.high ^ other.high) | u64::from(self.is_long()) == 0
    }

    /// Loads all 16 bytes and masks out those after the key, so that no branch depends on `len`.
    #[inline(always)]
    fn from_window(window: &[u8; 16], len: usize) -> PackedKey {
        let bytes = u128::from_le_bytes(*window);
        let mask = MASKS[len];
        PackedKey::inline(bytes as u64 & mask.low, (bytes >> 64) as u64 & mask.high, len)
    }

    /// Packs a key of any length without reading past its end.
    #[inline]
    fn from_exact(key: &[u8]) -> PackedKey {
        let eight = |at: usize| u64::from_le_bytes(key[at..at + 8].try_into().unwrap());
        let four = |at: usize| u64::from(u32::from_le_bytes(key[at..at + 4].try_into().unwrap()));
        let len = key.len();
        // A copy of variable length would call `memcpy`. Loads of a fixed size from both ends cover
        // the key as well.
        match len {
            0..4 => {
                let low = key.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
                PackedKey::inline(low, 0, len)
            }
            4..8 => PackedKey::inline(four(0) | four(len - 4) << (8 * (len - 4)), 0, len),
            8..=INLINE_BYTES => {
                // This drops the bytes that the low word has. One shift could be by all 64 bits.
                let high = eight(len - 8) >> 8 >> (8 * (INLINE_BYTES - len));
                PackedKey::inline(eight(0), high, len)
            }
            _ => PackedKey { low: FixedState::default().hash_one(key), high: LONG },
        }
    }

    #[inline(always)]
    fn inline(low: u64, high: u64, len: usize) -> PackedKey {
        PackedKey { low, high: high | (len as u64 + 1) << TAG_SHIFT }
    }

    /// The form that a long key takes in an entry, once its bytes are at `offset` of the long keys.
    #[inline(always)]
    pub fn stored_at(self, offset: usize) -> PackedKey {
        PackedKey { low: self.low, high: LONG | offset as u64 }
    }

    #[inline(always)]
    pub fn is_long(self) -> bool {
        self.high >= LONG
    }

    /// Whether this may be the stored form of the long key `wanted`. Only their bytes can tell.
    #[inline(always)]
    pub fn may_store(self, wanted: PackedKey) -> bool {
        self.low == wanted.low && self.is_long()
    }

    /// Where the bytes of a stored long key are.
    #[inline(always)]
    pub fn offset(self) -> usize {
        (self.high & !LONG) as usize
    }

    /// The bytes of an inline key, which are written to `buffer`.
    #[inline(always)]
    pub fn unpack(self, buffer: &mut [u8; 16]) -> &[u8] {
        *buffer = (u128::from(self.low) | u128::from(self.high) << 64).to_le_bytes();
        let tag = usize::from(buffer[INLINE_BYTES]);
        &buffer[..tag - 1]
    }

    /// A hash in the manner of wyhash and foldhash. The constants are arbitrary odd numbers.
    #[inline(always)]
    pub fn hash(self) -> u64 {
        // All keys whose first eight bytes equal this would hash alike, so it is no likely text.
        const SEED: u64 = 0x243F_6A88_85A3_08D3;
        // A long key must hash alike before and after it is stored, so its offset is left out.
        let high = self.high.min(LONG);
        let mixed = folded_multiply(self.low ^ SEED, high ^ 0x9E37_79B9_7F4A_7C15);
        folded_multiply(mixed, 0xD1B5_4A32_D192_ED03)
    }
}

/// Mixes two words by taking the exclusive or of the halves of their full product.
#[inline(always)]
pub fn folded_multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// A hash of the first `len` bytes of `text`, for a table of another kind. It may change in any
/// release, and so is only for use within one job. No result may be in its order, or a table that
/// reads the result would fill one bucket after another.
#[inline(always)]
pub fn hash_of(text: &[u8], len: usize) -> u64 {
    PackedKey::new(text, len).hash()
}
