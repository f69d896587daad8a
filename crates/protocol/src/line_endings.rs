//! Where lines end in a block of bytes.
//!
//! As in Hadoop, a line ends at LF, at CRLF or at a lone CR.

use memchr::{memchr, memrchr2};

/// The UTF-8 byte order mark, which is no part of a file's first line.
pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// The number of LFs in `bytes`.
pub fn count_lines(bytes: &[u8]) -> u64 {
    bytecount::count(bytes, b'\n') as u64
}

/// The length of the complete lines with which `bytes` starts, or `None` if there is none.
///
/// A CR in the last byte does not complete a line yet, because it may be the first half of a CRLF.
pub fn whole_lines(bytes: &[u8]) -> Option<usize> {
    let certain = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    memrchr2(b'\n', b'\r', certain).map(|last_ending| last_ending + 1)
}

/// Turns each CRLF and each lone CR into LF, in place, and returns the new length.
///
/// Text without a CR costs one search and no copy.
pub(crate) fn rewrite_endings(bytes: &mut [u8]) -> usize {
    let mut read = 0;
    let mut written = 0;
    while let Some(len) = memchr(b'\r', &bytes[read..]) {
        bytes.copy_within(read..read + len, written);
        read += len + 1;
        if bytes.get(read) == Some(&b'\n') {
            read += 1;
        }
        bytes[written + len] = b'\n';
        written += len + 1;
    }
    if read != written {
        bytes.copy_within(read.., written);
    }
    written + (bytes.len() - read)
}
