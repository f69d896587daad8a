//! Moves the ends of an extent of an uncompressed file to the starts of records.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use anyhow::{Result, ensure};
use protocol::stored::SHRUNK;

use super::ending::Ending;
use super::extent::Extent;

/// How much is read at a time in the search for an ending.
const STEP_BYTES: usize = 8 << 10;

/// Gives `read` the bytes of the extent's records, and the offset of the first. It must take them
/// all, since any that are left mean that the file has shrunk.
pub fn with_record_bytes<T>(
    extent: &Extent,
    ending: Ending,
    read: impl FnOnce(&mut Take<&File>, u64) -> Result<T>,
) -> Result<T> {
    let (file, range) = open_at_records(extent, ending)?;
    let mut bytes = (&file).take(range.end - range.start);
    let result = read(&mut bytes, range.start)?;
    ensure!(bytes.limit() == 0, "it {SHRUNK}");
    Ok(result)
}

/// The extent's file, positioned at its first record, and the range of all its records.
pub fn open_at_records(extent: &Extent, ending: Ending) -> Result<(File, Range<u64>)> {
    let mut file = File::open(&extent.file.path)?;
    host::ensure_whole(&extent.file)?;
    let range = Search { file: &file, len: extent.file.len, ending }.records_of(&extent.range)?;
    file.seek(SeekFrom::Start(range.start))?;
    Ok((file, range))
}

struct Search<'a> {
    file: &'a File,
    /// The file's length when it was listed. What has been added since is not read.
    len: u64,
    ending: Ending<'a>,
}

impl Search<'_> {
    /// The bytes of the records that `range` owns.
    fn records_of(&self, range: &Range<u64>) -> io::Result<Range<u64>> {
        let first = if range.start == 0 { Some(0) } else { self.first_record_of(range)? };
        // A range within one long record owns none, so there is no need to find that record's end.
        let Some(first) = first else { return Ok(range.end..range.end) };
        let next = self.first_record_of(&(range.end..self.len))?.unwrap_or(self.len);
        Ok(first..next.max(first))
    }

    /// The start of the first record whose preceding ending lies in `range`.
    fn first_record_of(&self, range: &Range<u64>) -> io::Result<Option<u64>> {
        let mut buffer = Vec::new();
        for position in range.clone().step_by(STEP_BYTES) {
            // Reading beyond the step shows the whole of an ending that starts in it.
            let wanted = (STEP_BYTES + self.ending.max_len()) as u64;
            buffer.resize(wanted.min(self.len - position) as usize, 0);
            self.file.read_exact_at(&mut buffer, position)?;
            if let Some(found) = self.ending.find(&buffer)
                && found.start < STEP_BYTES
            {
                let start = position + found.end as u64;
                let is_owned = self.ending.deciding_byte(start) < range.end;
                return Ok(if is_owned { Some(start) } else { None });
            }
        }
        Ok(None)
    }
}
