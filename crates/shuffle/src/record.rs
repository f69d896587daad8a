//! A record, and how it is stored in sort buffers and in runs.
//!
//! ```text
//! | length of the bytes: u32 | length of the key: u32 | the bytes, which start with the key |
//! ```
//!
//! Both lengths are little-endian. Stored records follow each other with nothing between them.

/// Bytes whose start is a key. Keys compare as unsigned bytes, a prefix first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    /// How many of the bytes are the key. It is at most their length.
    pub key_len: usize,
}

/// The size of the two lengths with which a stored record starts.
pub(crate) const HEADER_BYTES: usize = 8;

/// How many records ahead a pass in sorted order prefetches. Such a pass jumps all over its
/// buffer, so the processor cannot guess the next address by itself.
pub(crate) const LOOKAHEAD: usize = 12;

/// The size of a cache line, which is what one prefetch loads.
pub(crate) const CACHE_LINE: usize = 64;

/// Says that some bytes hold only the start of a stored record.
#[derive(Debug)]
pub(crate) struct Incomplete {
    /// The size of the whole stored record, or of its header if even that is cut off.
    pub needed: usize,
}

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

    /// The record that `stored` starts with.
    #[inline]
    pub(crate) fn load(stored: &'a [u8]) -> Result<Record<'a>, Incomplete> {
        let Some((header, rest)) = stored.split_first_chunk() else {
            return Err(Incomplete { needed: HEADER_BYTES });
        };
        let header = u64::from_le_bytes(*header);
        let len = header as u32 as usize;
        let key_len = (header >> 32) as usize;
        let Some(bytes) = rest.get(..len) else {
            return Err(Incomplete { needed: HEADER_BYTES + len });
        };
        // A damaged spill file must not cause a panic before its checksum has been compared.
        Ok(Record { bytes, key_len: key_len.min(len) })
    }

    /// The record that was stored at `offset` of a sort buffer.
    #[inline]
    pub(crate) fn at(buffer: &'a [u8], offset: usize) -> Record<'a> {
        Record::load(&buffer[offset..]).expect("an entry points at a whole record")
    }
}
