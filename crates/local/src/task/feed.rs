//! Sends a file's lines to a mapper in whole blocks, without taking them apart.
//!
//! Whichever way an extent goes, it loses a byte order mark at the start of its file, and its last
//! line gets an ending.

use std::fs::File;
use std::io::{self, Read, Take, Write};
use std::os::unix::fs::FileExt;

use anyhow::Result;
use protocol::capabilities::Capability;
use protocol::{BOM, LineReader, frames};

use crate::capabilities::InUse;
use crate::input::{self, Encoding, Ending, Extent};
use crate::process::Stdin;

/// A mapper's stdin. It puts all that is written into frames, if the mapper is to read those.
pub struct MapperPipe<'a, 's> {
    stdin: &'a mut Stdin<'s>,
    is_framed: bool,
}

impl<'a, 's> MapperPipe<'a, 's> {
    pub fn new(stdin: &'a mut Stdin<'s>, capabilities: &InUse) -> MapperPipe<'a, 's> {
        MapperPipe { stdin, is_framed: capabilities.has(Capability::Framed) }
    }

    /// Says that what follows is from the file with this URI.
    pub fn begin_file(&mut self, uri: &str) -> io::Result<()> {
        if self.is_framed { frames::begin_file(self.stdin, uri) } else { Ok(()) }
    }

    /// Must come before each write to `stdin` itself.
    fn begin_bytes(&mut self, count: u64) -> io::Result<()> {
        if self.is_framed { frames::begin_bytes(self.stdin, count) } else { Ok(()) }
    }

    /// Sends the extent's lines as Hadoop would, and returns their number.
    pub fn send_lines(&mut self, extent: &Extent, ending: Ending) -> Result<u64> {
        if extent.encoding() != Encoding::Plain {
            return self.copy(input::unpack(extent)?, true, ending);
        }
        input::with_record_bytes(extent, ending, |bytes, start| {
            self.copy(bytes, start == 0, ending)
        })
    }

    /// Sends the extent's lines with their endings as they are. Returns the number of lines that it
    /// has seen, which for an uncompressed file is none.
    pub fn send_raw(&mut self, extent: &Extent, ending: Ending) -> Result<u64> {
        if extent.encoding() != Encoding::Plain {
            return self.copy(input::unpack(extent)?, true, Ending::Delimiter(b"\n"));
        }
        input::with_record_bytes(extent, ending, |bytes, start| {
            self.splice(bytes, start)?;
            Ok(0)
        })
    }

    /// Copies text in blocks, and returns the number of lines. Under [`Ending::Line`] each CRLF and
    /// CR becomes LF. Otherwise a block may end anywhere, so that a long line is never held.
    fn copy(&mut self, text: impl Read, starts_file: bool, ending: Ending) -> Result<u64> {
        let mut reader = LineReader::new(text);
        if starts_file {
            reader.drop_bom();
        }
        // A block must be long enough for the reader to see a whole byte order mark.
        let any_block = |bytes: &[u8]| (bytes.len() > BOM.len()).then_some(bytes.len());
        let mut count = 0;
        let mut is_ended = true;
        loop {
            let block = match ending {
                Ending::Line => reader.next_block()?,
                Ending::Delimiter(_) => reader.next_chunk(any_block)?,
            };
            let Some(block) = block else { break };
            self.write_all(block)?;
            count += protocol::count_lines(block);
            is_ended = block.ends_with(b"\n");
        }
        if !is_ended {
            self.write_all(b"\n")?;
            count += 1;
        }
        Ok(count)
    }

    /// Sends `bytes`, which begin at the offset `start` of their file, without reading them.
    fn splice(&mut self, bytes: &mut Take<&File>, start: u64) -> io::Result<()> {
        let end = start + bytes.limit();
        if start == 0 {
            skip_bom(bytes)?;
        }
        let mut last_byte = *b"\n";
        if bytes.limit() > 0 {
            // If the file has shrunk, this reads nothing, and the caller reports it.
            bytes.get_ref().read_at(&mut last_byte, end - 1)?;
        }
        self.begin_bytes(bytes.limit())?;
        self.stdin.splice(bytes)?;
        if last_byte != *b"\n" {
            self.write_all(b"\n")?;
        }
        Ok(())
    }
}

impl Write for MapperPipe<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.begin_bytes(bytes.len() as u64)?;
        self.stdin.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Moves `bytes`, which begin at the start of their file, past a byte order mark if there is one.
fn skip_bom(bytes: &mut Take<&File>) -> io::Result<()> {
    let mut head = [0; BOM.len()];
    let has_bom = bytes.limit() >= BOM.len() as u64
        && bytes.get_ref().read_exact_at(&mut head, 0).is_ok()
        && head == BOM;
    if has_bom { bytes.read_exact(&mut head) } else { Ok(()) }
}
