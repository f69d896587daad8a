//! The lines of the small side, as `mr-join small` wrote them, and the place of each.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use memchr::memchr;

use crate::shared::mapped::Bytes;
use crate::shared::{parts, side_file};

/// The lines of some files. A *place* is the number of a file, and below that an offset in it.
pub struct Text {
    files: Vec<Bytes>,
    offset_bits: u32,
}

/// Some whole lines, and the place of the first.
pub struct Chunk<'t> {
    pub lines: &'t [u8],
    pub place: u64,
}

impl Text {
    /// `None` if the files are not plain ones, which alone can be mapped.
    pub fn map(path: &Path) -> Result<Option<Text>> {
        let mut files = Vec::new();
        for file in side_file::files_of(path)? {
            if !parts::is_plain_file(&file)? {
                return Ok(None);
            }
            files.push(Bytes::map(&file).map_err(|error| parts::cannot_read(&file, error))?);
        }
        Text::new(files).map(Some)
    }

    /// `None` if they have more than `limit` bytes.
    pub fn read(path: &Path, limit: usize) -> Result<Option<Text>> {
        let mut files = Vec::new();
        let mut room = limit as u64;
        for file in side_file::files_of(path)? {
            let mut bytes = Vec::new();
            let read = parts::open(&file)?.take(room + 1).read_to_end(&mut bytes);
            let len = read.map_err(|error| parts::cannot_read(&file, error))?;
            let Some(left) = room.checked_sub(len as u64) else { return Ok(None) };
            room = left;
            bytes.shrink_to_fit();
            files.push(Bytes::Own(bytes));
        }
        Text::new(files).map(Some)
    }

    fn new(mut files: Vec<Bytes>) -> Result<Text> {
        files.retain(|file| !file.is_empty());
        ensure!(files.iter().all(|file| file.ends_with(b"\n")), "it is cut off");
        let longest = files.iter().map(|file| file.len()).max().unwrap_or(0);
        Ok(Text { files, offset_bits: bits_for(longest) })
    }

    pub fn len(&self) -> usize {
        self.files.iter().map(|file| file.len()).sum()
    }

    /// How many bits a place takes.
    pub fn place_bits(&self) -> u32 {
        self.offset_bits + bits_for(self.files.len())
    }

    /// All of a file from a place on.
    #[inline(always)]
    pub fn from(&self, place: u64) -> &[u8] {
        let offset = place & !(u64::MAX << self.offset_bits);
        &self.files[(place >> self.offset_bits) as usize][offset as usize..]
    }

    /// All lines, in pieces of at least so many bytes as far as their files allow.
    pub fn chunks(&self, bytes: usize) -> Vec<Chunk<'_>> {
        let mut chunks = Vec::new();
        for (number, file) in self.files.iter().enumerate() {
            let mut start = 0;
            while start < file.len() {
                let least_end = (start + bytes).min(file.len() - 1);
                let end = least_end + memchr(b'\n', &file[least_end..]).unwrap_or(0) + 1;
                let place = (number as u64) << self.offset_bits | start as u64;
                chunks.push(Chunk { lines: &file[start..end], place });
                start = end;
            }
        }
        chunks
    }
}

/// How many bits the numbers below `count` take.
fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}
