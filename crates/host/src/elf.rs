//! Reads facts from an executable without running it.
//!
//! Only the program headers of 64-bit little-endian ELF files are read; elf(5) gives the layout.
//! Any other file, and one that is damaged or unreadable, is taken to be static and to declare
//! nothing.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use protocol::capabilities::{Declaration, NOTE_OWNER, NOTE_TYPE};

/// How a 64-bit little-endian ELF file starts.
const MAGIC: &[u8] = b"\x7FELF\x02\x01";
const FILE_HEADER_BYTES: u64 = 64;
const PROGRAM_HEADER_BYTES: usize = 56;
const NOTE_HEADER_BYTES: usize = 12;

/// The segment that names a dynamic loader.
const PT_INTERP: u32 = 3;
/// A segment of notes.
const PT_NOTE: u32 = 4;

/// Real tables and notes take a few hundred bytes, so a larger one is damage and is not read.
const MAX_READ_BYTES: u64 = 64 << 10;

/// What the executable declares with `protocol::declare_capabilities!`, if it has such a note.
pub fn declaration(path: &Path) -> Option<Declaration> {
    let executable = Executable::open(path)?;
    let mut note_segments = executable.segments.iter().filter(|segment| segment.kind == PT_NOTE);
    note_segments.find_map(|segment| {
        let notes = read(&executable.file, segment.offset, segment.len)?;
        let text = declaration_text(&notes, segment.note_alignment())?;
        Some(Declaration::parse(str::from_utf8(text).ok()?))
    })
}

/// Whether the executable needs a loader, and so shared libraries that a cluster may lack.
pub fn is_dynamic(path: &Path) -> bool {
    let Some(executable) = Executable::open(path) else { return false };
    executable.segments.iter().any(|segment| segment.kind == PT_INTERP)
}

struct Executable {
    file: File,
    segments: Vec<Segment>,
}

/// A part of the file, as one program header describes it.
struct Segment {
    kind: u32,
    offset: u64,
    len: u64,
    alignment: u64,
}

impl Executable {
    fn open(path: &Path) -> Option<Executable> {
        // Opening a named pipe would wait for a writer.
        if !path.is_file() {
            return None;
        }
        let file = File::open(path).ok()?;
        let header = read(&file, 0, FILE_HEADER_BYTES)?;
        if !header.starts_with(MAGIC) {
            return None;
        }
        let table_offset = u64::from_le_bytes(field(&header, 0x20)?);
        let count = u16::from_le_bytes(field(&header, 0x38)?);
        let table = read(&file, table_offset, u64::from(count) * PROGRAM_HEADER_BYTES as u64)?;
        let segments = table.chunks(PROGRAM_HEADER_BYTES).filter_map(Segment::parse).collect();
        Some(Executable { file, segments })
    }
}

impl Segment {
    fn parse(header: &[u8]) -> Option<Segment> {
        Some(Segment {
            kind: u32::from_le_bytes(field(header, 0x00)?),
            offset: u64::from_le_bytes(field(header, 0x08)?),
            len: u64::from_le_bytes(field(header, 0x20)?),
            alignment: u64::from_le_bytes(field(header, 0x30)?),
        })
    }

    /// Notes are padded to 4 bytes, except in a segment that asks for 8.
    fn note_alignment(&self) -> usize {
        if self.alignment == 8 { 8 } else { 4 }
    }
}

/// The text of Tabmill's note among `notes`. Each note is a header, an owner's name and a text.
fn declaration_text(mut notes: &[u8], alignment: usize) -> Option<&[u8]> {
    loop {
        let owner_bytes = u32::from_le_bytes(field(notes, 0)?) as usize;
        let text_bytes = u32::from_le_bytes(field(notes, 4)?) as usize;
        let kind = u32::from_le_bytes(field(notes, 8)?);
        let owner = notes.get(NOTE_HEADER_BYTES..)?.get(..owner_bytes)?;
        let text_start = (NOTE_HEADER_BYTES + owner_bytes).next_multiple_of(alignment);
        let text = notes.get(text_start..)?.get(..text_bytes)?;
        if owner == NOTE_OWNER && kind == NOTE_TYPE {
            return Some(text);
        }
        notes = notes.get((text_start + text_bytes).next_multiple_of(alignment)..)?;
    }
}

fn read(file: &File, offset: u64, len: u64) -> Option<Vec<u8>> {
    if len > MAX_READ_BYTES {
        return None;
    }
    let mut bytes = vec![0; len as usize];
    file.read_exact_at(&mut bytes, offset).ok()?;
    Some(bytes)
}

/// The `N` bytes at `offset`, if there are so many.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    protocol::declare_capabilities! {
        "map" => [Raw, Framed],
        "combine" => [],
        _ => [Direct, Unordered],
    }

    /// The start of this test's own executable, which holds its headers and notes.
    fn own_start() -> Vec<u8> {
        let path = std::env::current_exe().unwrap();
        let segments = Executable::open(&path).unwrap().segments;
        let notes = segments.iter().filter(|segment| segment.kind == PT_NOTE);
        let end = notes.map(|segment| segment.offset + segment.len).max().unwrap();
        let mut bytes = Vec::new();
        File::open(path).unwrap().take(end).read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn an_executable_says_what_its_source_declares() {
        let found = declaration(&std::env::current_exe().unwrap());
        assert_eq!(found, Some(Declaration::parse("map raw framed\ncombine\n* direct unordered")));
    }

    #[test]
    fn other_files_declare_nothing() {
        for path in ["/bin/sh", "/dev/zero", "/", "/no/such/file", "Cargo.toml"] {
            assert_eq!(declaration(path.as_ref()), None, "{path}");
        }
    }

    #[test]
    fn a_damaged_header_gives_the_true_declaration_or_none() {
        let bytes = own_start();
        let copy = tempfile::NamedTempFile::new().unwrap();
        let file = copy.as_file();
        file.write_all_at(&bytes, 0).unwrap();
        let whole = declaration(copy.path());
        assert!(whole.is_some());
        let headers_end = Executable::open(copy.path()).unwrap().segments.len()
            * PROGRAM_HEADER_BYTES
            + FILE_HEADER_BYTES as usize;
        for (offset, &byte) in (0..).zip(&bytes[..headers_end]) {
            file.write_all_at(&[!byte], offset).unwrap();
            let found = declaration(copy.path());
            assert!(found.is_none() || found == whole, "byte {offset}");
            file.write_all_at(&[byte], offset).unwrap();
        }
        file.set_len(headers_end as u64).unwrap();
        assert_eq!(declaration(copy.path()), None);
    }
}
