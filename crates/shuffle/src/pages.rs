//! The stored records of a run in a spill file, seen as pages.
//!
//! ```text
//! | page | page | short last page | a mark for each page |
//! ```
//!
//! Records run across the ends of pages. A page's mark has its checksum, and says where the next
//! record starts. So a reader can begin anywhere in a run, as it can in a log of leveldb.

use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crate::store::OpenFile;

pub(crate) const PAGE_BYTES: usize = 4 << 10;
const PAGE: u64 = PAGE_BYTES as u64;
const MARK_BYTES: usize = size_of::<u64>();
/// So many marks are read at a time.
const MARKS_PER_READ: usize = 64;

/// What is known of one page.
#[derive(Clone, Copy)]
struct Mark {
    /// The distance from its start to the first record that does not start before it.
    to_record: u32,
    /// The CRC-32 of the page, which starts from `to_record` and so covers that too.
    checksum: u32,
}

impl Mark {
    fn of(page: &[u8], to_record: u32) -> Mark {
        let mut hasher = crc32fast::Hasher::new_with_initial(to_record);
        hasher.update(page);
        Mark { to_record, checksum: hasher.finalize() }
    }

    fn to_bytes(self) -> [u8; MARK_BYTES] {
        (u64::from(self.to_record) << 32 | u64::from(self.checksum)).to_le_bytes()
    }

    fn from_bytes(bytes: [u8; MARK_BYTES]) -> Mark {
        let word = u64::from_le_bytes(bytes);
        Mark { to_record: (word >> 32) as u32, checksum: word as u32 }
    }
}

/// The marks of a run that is being written.
#[derive(Default)]
pub(crate) struct Marks {
    /// One for each page that has been reached. The first `sealed` have their checksums.
    marks: Vec<Mark>,
    sealed: usize,
}

impl Marks {
    /// Notes that a record starts at this position of the run, or that the run ends there.
    #[inline]
    pub fn note_boundary(&mut self, position: u64) {
        while self.marks.len() as u64 * PAGE <= position {
            let to_record = (position - self.marks.len() as u64 * PAGE) as u32;
            self.marks.push(Mark { to_record, checksum: 0 });
        }
    }

    /// Takes the next pages. The boundary at or after the start of each must have been noted.
    pub fn seal(&mut self, pages: &[u8]) {
        for page in pages.chunks(PAGE_BYTES) {
            self.marks[self.sealed] = Mark::of(page, self.marks[self.sealed].to_record);
            self.sealed += 1;
        }
    }

    /// Appends the marks of the sealed pages.
    pub fn store(&self, into: &mut Vec<u8>) {
        into.extend(self.marks[..self.sealed].iter().flat_map(|mark| mark.to_bytes()));
    }
}

#[derive(Clone)]
pub(crate) struct Pages {
    pub file: Arc<OpenFile>,
    /// The offset of the first page in the file.
    pub start: u64,
    /// The size of all pages, without their marks.
    pub len: u64,
}

impl Pages {
    /// The size of pages that hold `len` bytes, with their marks.
    pub fn size_with_marks(len: u64) -> u64 {
        len + len.div_ceil(PAGE) * MARK_BYTES as u64
    }

    /// Replaces all that `into` holds from `at` on by the bytes at these positions.
    pub fn read(&self, positions: Range<u64>, into: &mut Vec<u8>, at: usize) -> io::Result<()> {
        let first_page = positions.start / PAGE;
        let end = positions.end.next_multiple_of(PAGE).min(self.len);
        into.resize(at + (end - first_page * PAGE) as usize, 0);
        self.read_pages(first_page, &mut into[at..])?;
        into.truncate(into.len() - (end - positions.end) as usize);
        into.drain(at..at + (positions.start % PAGE) as usize);
        Ok(())
    }

    /// The position of the first record that does not start before this page.
    pub fn first_record_from(&self, page: u64) -> io::Result<u64> {
        let len = PAGE.min(self.len - page * PAGE) as usize;
        let mark = self.read_pages(page, &mut [0; PAGE_BYTES][..len])?;
        Ok(page * PAGE + u64::from(mark.to_record))
    }

    /// Reads and checks some whole pages, and returns the mark of the last.
    fn read_pages(&self, first_page: u64, into: &mut [u8]) -> io::Result<Mark> {
        let file = &self.file.file;
        file.read_exact_at(into, self.start + first_page * PAGE)?;
        let mut offset = self.start + self.len + first_page * MARK_BYTES as u64;
        let mut mark = Mark { to_record: 0, checksum: 0 };
        for pages in into.chunks(MARKS_PER_READ * PAGE_BYTES) {
            let marks = &mut [[0; MARK_BYTES]; MARKS_PER_READ][..pages.len().div_ceil(PAGE_BYTES)];
            file.read_exact_at(marks.as_flattened_mut(), offset)?;
            offset += size_of_val(marks) as u64;
            for (page, &bytes) in pages.chunks(PAGE_BYTES).zip(&*marks) {
                mark = Mark::from_bytes(bytes);
                if Mark::of(page, mark.to_record).checksum != mark.checksum {
                    return Err(damaged());
                }
            }
        }
        Ok(mark)
    }
}

pub(crate) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged")
}
