//! A record, and how it is laid out in buffers and runs.

/// Bytes whose start is a key. Keys compare as unsigned bytes, a prefix first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    pub key_len: usize,
}

/// A stored record starts with its length and its key's, each a little-endian `u32`.
pub(crate) const HEADER_BYTES: usize = 8;

impl<'a> Record<'a> {
    #[inline]
    pub fn key(&self) -> &'a [u8] {
        &self.bytes[..self.key_len]
    }

    #[inline]
    pub(crate) fn stored_len(&self) -> usize {
        HEADER_BYTES + self.bytes.len()
    }

    #[inline]
    pub(crate) fn store(&self, into: &mut Vec<u8>) {
        assert!(u32::try_from(self.bytes.len()).is_ok(), "the limit on lines bounds a record");
        let header = self.bytes.len() as u64 | (self.key_len as u64) << 32;
        into.extend_from_slice(&header.to_le_bytes());
        into.extend_from_slice(self.bytes);
    }

    /// The record that `stored` starts with, or else how many bytes it takes to know more.
    #[inline]
    pub(crate) fn load(stored: &'a [u8]) -> Result<Record<'a>, usize> {
        let (header, rest) = stored.split_first_chunk().ok_or(HEADER_BYTES)?;
        let header = u64::from_le_bytes(*header);
        let (len, key_len) = (header as u32 as usize, (header >> 32) as usize);
        Ok(Record { bytes: rest.get(..len).ok_or(HEADER_BYTES + len)?, key_len: key_len.min(len) })
    }
}

/// The first `width` bytes of `key` from the top of the number down, padded with zeros.
#[inline]
pub(crate) fn leading_bytes(key: &[u8], width: usize) -> u128 {
    let word = |at: usize| u128::from(u64::from_be_bytes(key[at..at + 8].try_into().unwrap()));
    let half = |at: usize| u128::from(u32::from_be_bytes(key[at..at + 4].try_into().unwrap()));
    let byte = |at: usize| u128::from(key[at]) << (120 - 8 * at);
    // Overlapping loads, since a copy of variable length would call `memcpy`.
    let all = match key.len() {
        0 => 0,
        len @ 1..4 => byte(0) | byte(len / 2) | byte(len - 1),
        len @ 4..8 => half(0) << 96 | half(len - 4) << (128 - 8 * len),
        len @ 8..16 => word(0) << 64 | word(len - 8) << (128 - 8 * len),
        _ => word(0) << 64 | word(8),
    };
    all & !(u128::MAX >> (8 * width))
}
