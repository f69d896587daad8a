//! The records of a slice, one by one and with their offsets.
//!
//! This is for the jobs that cannot take their input as plain blocks of lines.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;

use anyhow::Result;
use host::codec;
use protocol::{BOM, LineReader};

use super::ahead::ReadAhead;
use super::bounds::with_record_bytes;
use super::bzip2::Blocks;
use super::ending::Ending;
use super::slice::{Slice, Storage};

/// Gives `visit` each record of the slice after its offset, and returns their number.
pub fn each_record(
    slice: &Slice,
    ending: Ending,
    visit: impl FnMut(u64, &[u8]) -> Result<()>,
) -> Result<u64> {
    let owned_bytes = Cell::new(None);
    let stream =
        Stream { slice, ending, start: 0, starts_in_record: false, owned_bytes: &owned_bytes };
    match slice.storage() {
        Storage::Plain => with_record_bytes(slice, ending, |bytes, start| {
            Stream { start, ..stream }.read(bytes, visit)
        }),
        Storage::Compressed => stream.read(&mut unpack(slice)?, visit),
        Storage::Bzip2Blocks => {
            let file = File::open(&slice.file.path)?;
            let Some(mut blocks) = Blocks::open(file, slice.range.clone(), &owned_bytes)? else {
                return Ok(0);
            };
            let start = slice.range.start;
            Stream { start, starts_in_record: start > 0, ..stream }.read(&mut blocks, visit)
        }
    }
}

/// The text of a slice that is a whole compressed file.
pub fn unpack(slice: &Slice) -> io::Result<impl Read + use<>> {
    ReadAhead::new(codec::open(&slice.file.path)?)
}

/// How a stream of text relates to the slice that it was opened for.
struct Stream<'a> {
    slice: &'a Slice,
    ending: Ending<'a>,
    /// The offset that its first byte counts as.
    start: u64,
    /// Whether it begins with the rest of a record that belongs to an earlier slice.
    starts_in_record: bool,
    /// How much of it belongs to the slice, if it goes on beyond that. This is known only once the
    /// reading has got there.
    owned_bytes: &'a Cell<Option<u64>>,
}

impl Stream<'_> {
    fn read(
        &self,
        text: &mut dyn Read,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<u64> {
        let mut count = 0;
        self.ending.each_record(&mut LineReader::new(text), |offset, mut record| {
            if offset == 0 {
                match self.first_record(record) {
                    Some(first) => record = first,
                    None => return Ok(ControlFlow::Continue(())),
                }
            } else if let Some(owned) = self.owned_bytes.get()
                && self.ending.deciding_byte(offset) >= owned
            {
                return Ok(ControlFlow::Break(()));
            }
            visit(self.start + offset, record)?;
            count += 1;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(count)
    }

    /// What the mapper gets for the text before the stream's first ending, if anything.
    fn first_record<'r>(&self, text: &'r [u8]) -> Option<&'r [u8]> {
        if self.starts_in_record {
            return None;
        }
        if self.start > 0 {
            return Some(text);
        }
        // A file of nothing but a byte order mark is empty.
        if text == BOM && self.slice.file.len == BOM.len() as u64 {
            return None;
        }
        Some(text.strip_prefix(BOM).unwrap_or(text))
    }
}
