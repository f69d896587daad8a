//! A record, and how it is stored in sort buffers and in runs.
//!
//! ```text
//! short   | length of the bytes: u8 | length of the key: u8 | the bytes, which start with the key |
//! long    | 255 | length of the bytes: u32 | length of the key: u32 | the bytes |
//! ```
//!
//! The lengths are little-endian. Stored records follow each other with nothing between them.

/// Bytes whose start is a key. Keys compare as unsigned bytes, a prefix first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    /// How many of the bytes are the key. It is at most their length.
    pub key_len: usize,
}

/// The first byte of a long record, and the least length that needs one.
const LONG: u8 = u8::MAX;
const SHORT_HEADER_BYTES: usize = 2;
const LONG_HEADER_BYTES: usize = 1 + 2 * size_of::<u32>();

/// How many records ahead a pass in sorted order prefetches. Such a pass jumps all over its
/// buffer, so the processor cannot guess the next address by itself.
pub(crate) const LOOKAHEAD: usize = 12;

/// The size of a cache line, which is what one prefetch loads.
pub(crate) const CACHE_LINE: usize = 64;

/// Says that some bytes hold only the start of a stored record.
#[derive(Debug)]
pub(crate) struct Incomplete {
    /// The size of the whole stored record, or at least one byte more if its header is cut off.
    pub needed: usize,
}

/// What comes before the bytes of a stored record.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub len: usize,
    pub key_len: usize,
}

impl Header {
    #[inline]
    fn is_short(self) -> bool {
        self.len < usize::from(LONG)
    }

    /// The size of the whole stored record.
    #[inline]
    pub fn stored_len(self) -> usize {
        self.len + if self.is_short() { SHORT_HEADER_BYTES } else { LONG_HEADER_BYTES }
    }

    #[inline]
    pub fn store(self, into: &mut Vec<u8>) {
        if self.is_short() {
            return into.extend_from_slice(&[self.len as u8, self.key_len as u8]);
        }
        let len = u32::try_from(self.len).expect("the limit on lines bounds a record");
        into.push(LONG);
        into.extend(len.to_le_bytes());
        into.extend((self.key_len as u32).to_le_bytes());
    }
}

impl<'a> Record<'a> {
    /// A record that is all key.
    #[inline]
    pub fn of_key(bytes: &'a [u8]) -> Record<'a> {
        Record { bytes, key_len: bytes.len() }
    }

    #[inline]
    pub fn key(&self) -> &'a [u8] {
        &self.bytes[..self.key_len]
    }

    #[inline]
    pub(crate) fn header(&self) -> Header {
        Header { len: self.bytes.len(), key_len: self.key_len }
    }

    #[inline]
    pub(crate) fn stored_len(&self) -> usize {
        self.header().stored_len()
    }

    #[inline]
    pub(crate) fn store(&self, into: &mut Vec<u8>) {
        self.header().store(into);
        into.extend_from_slice(self.bytes);
    }

    /// The record that `stored` starts with.
    #[inline]
    pub(crate) fn load(stored: &'a [u8]) -> Result<Record<'a>, Incomplete> {
        let word = |bytes| u32::from_le_bytes(bytes) as usize;
        let (len, key_len, rest) = match *stored {
            [len, key_len, ref rest @ ..] if len != LONG => (len.into(), key_len.into(), rest),
            [LONG, a, b, c, d, e, f, g, h, ref rest @ ..] => {
                (word([a, b, c, d]), word([e, f, g, h]), rest)
            }
            _ => return Err(Incomplete { needed: stored.len() + 1 }),
        };
        match rest.get(..len) {
            Some(bytes) => Ok(Record { bytes, key_len }),
            None => Err(Incomplete { needed: stored.len() - rest.len() + len }),
        }
    }

    /// The record that was stored at `offset` of a sort buffer.
    #[inline]
    pub(crate) fn at(buffer: &'a [u8], offset: usize) -> Record<'a> {
        Record::load(&buffer[offset..]).expect("an entry points at a whole record")
    }
}
