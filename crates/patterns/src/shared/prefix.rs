//! The start of a text as a word, which compares in one step.

/// The first eight of the first `len` bytes of `text`, padded with zeros, as a word that sorts as
/// they do. Any bytes after those `len` only add speed.
#[inline(always)]
pub fn prefix(text: &[u8], len: usize) -> u64 {
    if let Some(first) = text.first_chunk() {
        let beyond_the_end = u64::MAX.unbounded_shr(8 * len.min(8) as u32);
        return u64::from_be_bytes(*first) & !beyond_the_end;
    }
    // For so few bytes, shifts are quicker than a copy of variable length.
    let mut word = 0;
    for (index, &byte) in text[..len].iter().enumerate() {
        word |= u64::from(byte) << (56 - 8 * index);
    }
    word
}
