//! A posting, which says that a file holds a word, as it stands on the wire and in the result.

use std::io::Write;

use record::{key, push_count};

pub struct Posting<'a> {
    /// The file's name, written as a key.
    pub name: &'a [u8],
    /// How often the word occurs in the file, if the mappers had `--counts`.
    pub count: Option<u64>,
}

impl Posting<'_> {
    /// Appends `name` or `name<TAB>count`, which is the value of a line on the wire.
    #[inline]
    pub fn write_for_wire(&self, into: &mut Vec<u8>) {
        into.extend_from_slice(self.name);
        if let Some(count) = self.count {
            push_wire_count(into, count);
        }
    }

    /// Appends `name` or `name:count`, which is one item of a list in the result.
    #[inline(always)]
    pub fn write_for_result(&self, scratch: &mut Vec<u8>, into: &mut Vec<u8>) {
        push_percent_encoded(into, key::to_text(self.name, scratch));
        if let Some(count) = self.count {
            into.push(b':');
            push_count(into, count);
        }
    }
}

/// Appends the part of a value on the wire that follows the name.
#[inline]
pub fn push_wire_count(into: &mut Vec<u8>, count: u64) {
    into.push(b'\t');
    push_count(into, count);
}

/// Writes `%`, commas and control characters as in a URL, so that a list can be cut at its commas.
#[inline]
fn push_percent_encoded(into: &mut Vec<u8>, name: &[u8]) {
    for &byte in name {
        match byte {
            b'%' | b',' | ..b' ' => push_escape(into, byte),
            _ => into.push(byte),
        }
    }
}

#[cold]
fn push_escape(into: &mut Vec<u8>, byte: u8) {
    write!(into, "%{byte:02X}").expect("a Vec takes any bytes");
}
