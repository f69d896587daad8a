//! Reads a few lines here and there in a split, so that a sample needs no pass over all of it.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;

use memchr::{memchr2, memrchr2};
use protocol::stored::Stored;

/// A stripe is the whole lines within so many bytes, or one longer line.
pub const STRIPE_BYTES: u64 = 2 << 10;
/// The search for a whole line gives up here, so that a sample never holds a huge one.
const MAX_STRIPE_BYTES: u64 = 8 << 20;

pub struct Stripes {
    file: File,
    /// The bytes of the split that have not been passed yet.
    rest: Range<u64>,
    stride: u64,
    /// Whether `rest` begins with a line, as the split does.
    is_at_line: bool,
    current: Cursor<Vec<u8>>,
}

impl Stripes {
    /// One stripe in each `stride` bytes. It is `None` unless stdin is a plain file.
    pub fn of_stdin(stride: u64) -> io::Result<Option<Stripes>> {
        let Some(Stored::Plain { bytes }) = Stored::if_wanted()? else { return Ok(None) };
        let mut file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let start = file.stream_position()?;
        let rest = start..start + bytes;
        Ok(Some(Stripes { file, rest, stride, is_at_line: true, current: Cursor::default() }))
    }

    /// About how many rows each of those in the stripes stands for.
    pub fn weight(&self) -> u64 {
        self.stride / STRIPE_BYTES
    }

    /// Reads twice as much each time until it has a whole line.
    fn read_stripe(&mut self) -> io::Result<()> {
        let room = MAX_STRIPE_BYTES.min(self.rest.end - self.rest.start);
        let text = self.current.get_mut();
        let mut len = STRIPE_BYTES.min(room);
        let lines = loop {
            text.resize(len as usize, 0);
            self.file.read_exact_at(text, self.rest.start)?;
            let lines = whole_lines(text, self.is_at_line);
            if !lines.is_empty() || len == room {
                break lines;
            }
            len = room.min(2 * len);
        };
        text.truncate(lines.end);
        self.current.set_position(lines.start as u64);
        self.rest.start = self.rest.end.min(self.rest.start + self.stride.max(len));
        self.is_at_line = false;
        Ok(())
    }
}

impl Read for Stripes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.rest.is_empty() {
                return Ok(count);
            }
            self.read_stripe()?;
        }
    }
}

/// Where the lines are that both start and end in `text`.
fn whole_lines(text: &[u8], is_at_line: bool) -> Range<usize> {
    let Some(last) = memrchr2(b'\n', b'\r', text) else { return 0..0 };
    if is_at_line {
        return 0..last + 1;
    }
    let first = memchr2(b'\n', b'\r', text).unwrap_or(last);
    let ending_len = if text[first..].starts_with(b"\r\n") { 2 } else { 1 };
    first + ending_len..last + 1
}
