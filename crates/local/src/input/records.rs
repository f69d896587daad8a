//! The records of an extent, one by one and with their offsets.
//!
//! This is for the jobs that cannot take their input as plain blocks of lines.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;

use anyhow::Result;
use host::codec::{self, ReadAhead};
use protocol::{BOM, LineReader};

use super::bounds::with_record_bytes;
use super::bzip2::Blocks;
use super::ending::Ending;
use super::extent::{Encoding, Extent};

/// Gives `visit` each record of the extent after its offset, and returns their number.
pub fn each_record(
    extent: &Extent,
    ending: Ending,
    visit: impl FnMut(u64, &[u8]) -> Result<()>,
) -> Result<u64> {
    let owned_bytes = Cell::new(None);
    let stream = Stream { ending, start: 0, starts_in_record: false, owned_bytes: &owned_bytes };
    match extent.encoding() {
        Encoding::Plain => with_record_bytes(extent, ending, |bytes, start| {
            Stream { start, ..stream }.read(bytes, visit)
        }),
        Encoding::Compressed => stream.read(&mut unpack(extent)?, visit),
        Encoding::Bzip2Blocks => {
            let file = File::open(&extent.file.path)?;
            let Some(mut blocks) = Blocks::open(file, extent.range.clone(), &owned_bytes)? else {
                return Ok(0);
            };
            let start = extent.range.start;
            Stream { start, starts_in_record: start > 0, ..stream }.read(&mut blocks, visit)
        }
    }
}

/// The text of an extent that is a whole compressed file.
pub fn unpack(extent: &Extent) -> io::Result<impl Read + use<>> {
    ReadAhead::new(codec::open(&extent.file.path)?)
}

/// How a stream of text relates to the extent that it was opened for.
struct Stream<'a> {
    ending: Ending<'a>,
    /// The offset that its first byte counts as.
    start: u64,
    /// Whether it begins with the rest of a record that belongs to an earlier extent.
    starts_in_record: bool,
    /// How much of it belongs to the extent, if it goes on beyond that. This is known only once the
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
        self.ending.each_record(
            &mut LineReader::new(text),
            self.start == 0,
            |offset, mut record| {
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
            },
        )?;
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
        Some(text.strip_prefix(BOM).unwrap_or(text))
    }
}
