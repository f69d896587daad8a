//! Carries words of eight bytes within a line, which costs far less than their digits would.
//!
//! Only the line breaks are escaped, so the line still passes through Hadoop or `sort`.

use std::io::{self, Write};

/// This byte says that the next one has its bits inverted.
const ESCAPE: u8 = 0xFE;

/// Writes bytes of any value, with an escape for each line break and for the escape itself.
pub fn write_escaped(bytes: &[u8], into: &mut impl Write) -> io::Result<()> {
    let mut start = 0;
    for at in memchr::memchr3_iter(b'\n', b'\r', ESCAPE, bytes) {
        into.write_all(&bytes[start..at])?;
        into.write_all(&[ESCAPE, !bytes[at]])?;
        start = at + 1;
    }
    into.write_all(&bytes[start..])
}

/// The words that went through [`write_escaped`], or `None` if the text is not of that form.
pub fn read_words<'a>(escaped: &'a [u8], scratch: &'a mut Vec<u8>) -> Option<&'a [[u8; 8]]> {
    let (words, rest) = unescape(escaped, scratch)?.as_chunks();
    rest.is_empty().then_some(words)
}

/// It is `None` if an escape is cut off, or is followed by another.
fn unescape<'a>(escaped: &'a [u8], scratch: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    scratch.clear();
    let mut start = 0;
    for at in memchr::memchr_iter(ESCAPE, escaped) {
        scratch.extend_from_slice(escaped.get(start..at)?);
        scratch.push(!*escaped.get(at + 1)?);
        start = at + 2;
    }
    if scratch.is_empty() {
        return Some(escaped);
    }
    scratch.extend_from_slice(&escaped[start..]);
    Some(scratch)
}
