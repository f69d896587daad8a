//! Many rows on one line.

use std::io::{self, Write};

/// Items, each after its length. Neither has a line break.
pub const ITEMS: u8 = b'i';
/// Rows that are one number alone, each a little-endian `Compact`, with escapes.
pub const NUMBERS: u8 = b'n';
/// The same, each followed by how many times it occurs.
pub const REPEATS: u8 = b'r';
pub const SLICE_DIGITS: usize = 6;

/// Comes before a line break or itself, which then has its bits turned over.
const ESCAPE: u8 = 0xFE;

pub fn write_escaped(packet: &[u8], into: &mut impl Write) -> io::Result<()> {
    let mut start = 0;
    for at in memchr::memchr3_iter(b'\n', b'\r', ESCAPE, packet) {
        into.write_all(&packet[std::mem::replace(&mut start, at + 1)..at])?;
        into.write_all(&[ESCAPE, !packet[at]])?;
    }
    into.write_all(&packet[start..])
}

pub fn unescape<'a>(line: &'a [u8], scratch: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let mut start = 0;
    scratch.clear();
    for at in memchr::memchr_iter(ESCAPE, line) {
        scratch.extend_from_slice(line.get(std::mem::replace(&mut start, at + 2)..at)?);
        scratch.push(!*line.get(at + 1)?);
    }
    if start == 0 {
        return Some(line);
    }
    scratch.extend_from_slice(&line[start..]);
    Some(scratch)
}

/// In five groups of seven bits, each with its top bit set.
#[inline(always)]
pub fn length_of(item: &[u8]) -> [u8; 5] {
    std::array::from_fn(|group| 0x80 | (item.len() >> (7 * group)) as u8)
}

#[inline(always)]
pub fn take_item<'a>(packet: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (groups, mut rest) = packet.split_first_chunk::<5>()?;
    let len = groups.iter().rfold(0, |len, group| len << 7 | usize::from(group & 0x7F));
    let item = rest.split_off(..len)?;
    *packet = rest;
    Some(item)
}
