//! Tells a dynamic executable from a static one.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The kind of program header that names a dynamic loader.
const INTERPRETER: usize = 3;

/// Whether the file is a 64-bit little-endian ELF executable that needs a loader.
pub fn is_dynamic(path: &Path) -> bool {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
    let number = |at: usize, width: usize| {
        let bytes = head.get(at..).and_then(|rest| rest.get(..width)).unwrap_or_default();
        bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
    };
    let (table, entry_bytes, entries) = (number(0x20, 4), number(0x36, 2), number(0x38, 2));
    head.starts_with(b"\x7FELF\x02\x01")
        && (0..entries).any(|index| number(table + index * entry_bytes, 4) == INTERPRETER)
}
