//! A key as the two words that a slot holds.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

pub const INLINE_BYTES: usize = 15;

/// The top byte of a slot's key says what the rest holds:
///
/// ```text
/// 0        nothing: the slot is free
/// 1..=16   a key one byte shorter than this, padded with zeros
/// LONG     the key's hash in the first word, and its place among the long keys in the second
/// ```
pub type Packed = [u64; 2];
pub const LONG: u64 = 0xFF << 56;

/// For each length, the bits of a key's own bytes.
static KEY_BITS: [Packed; INLINE_BYTES + 1] = {
    let (mut table, mut len) = ([[0; 2]; INLINE_BYTES + 1], 0);
    while len <= INLINE_BYTES {
        let bits = (1u128 << (8 * len)) - 1;
        table[len] = [bits as u64, (bits >> 64) as u64];
        len += 1;
    }
    table
};

#[inline(always)]
pub fn hash(key: Packed, seed: u64) -> u64 {
    fold(fold(key[0] ^ seed, key[1].min(LONG) ^ 0x9E37_79B9_7F4A_7C15), 0xD1B5_4A32_D192_ED03)
}

#[inline(always)]
pub fn pack(window: &[u8; 16], len: usize) -> Packed {
    let (bytes, bits) = (u128::from_le_bytes(*window), KEY_BITS[len]);
    [bytes as u64 & bits[0], (bytes >> 64) as u64 & bits[1] | (len as u64 + 1) << 56]
}

#[inline]
pub fn pack_slowly(key: &[u8]) -> Packed {
    let word = |at: usize| u64::from_le_bytes(key[at..at + 8].try_into().unwrap());
    let half = |at: usize| u64::from(u32::from_le_bytes(key[at..at + 4].try_into().unwrap()));
    // Overlapping loads, since a copy of variable length would call `memcpy`.
    let [low, high] = match key.len() {
        0..4 => [key.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
        len @ 4..8 => [half(0) | half(len - 4) << (8 * (len - 4)), 0],
        len @ 8..=INLINE_BYTES => [word(0), word(len - 8) >> 8 >> (8 * (INLINE_BYTES - len))],
        _ => return [FixedState::default().hash_one(key), LONG],
    };
    [low, high | (key.len() as u64 + 1) << 56]
}

pub fn long_key(long_keys: &[u8], key: Packed) -> &[u8] {
    let (before, bytes) = long_keys.split_at((key[1] & !LONG) as usize);
    let len = before.last_chunk().expect("a long key follows its length");
    &bytes[..u32::from_le_bytes(*len) as usize]
}

#[inline(always)]
pub fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}
