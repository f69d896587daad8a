//! Many rows on one line.

use std::io::{self, Write};

/// Items, each after its length as a little-endian `u32`.
pub const ITEMS: u8 = b'i';
/// Rows that are one number alone, each a little-endian `Compact`.
pub const NUMBERS: u8 = b'n';
pub const SLICE_DIGITS: usize = 6;

/// Comes before a line break or itself, which then has its bits turned over.
const ESCAPE: u8 = 0xFE;

pub fn write(packet: &[u8], into: &mut impl Write) -> io::Result<()> {
    let mut start = 0;
    for at in memchr::memchr3_iter(b'\n', b'\r', ESCAPE, packet) {
        into.write_all(&packet[std::mem::replace(&mut start, at + 1)..at])?;
        into.write_all(&[ESCAPE, !packet[at]])?;
    }
    into.write_all(&packet[start..])
}

pub fn read<'a>(line: &'a [u8], scratch: &'a mut Vec<u8>) -> Option<&'a [u8]> {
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

#[inline(always)]
pub fn length_of(item: &[u8]) -> [u8; 4] {
    (item.len() as u32).to_le_bytes()
}

#[inline(always)]
pub fn take_item<'a>(packet: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (len, mut rest) = packet.split_first_chunk()?;
    let item = rest.split_off(..u32::from_le_bytes(*len) as usize)?;
    *packet = rest;
    Some(item)
}
