//! The one line reader.

use std::io::{self, Read};
use std::ops::Range;

use memchr::{memchr, memrchr2};

use crate::frames::Frames;
use crate::tally::Tally;
use crate::window;

/// The longest line that a [`LineReader`] holds. A longer one is an error.
pub const MAX_LINE_BYTES: usize = 256 << 20;

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Few system calls, and still within the second-level cache.
const BLOCK_BYTES: usize = 128 << 10;

/// Lends out lines from a reused buffer.
///
/// As in Hadoop, a line ends at LF, CRLF or a lone CR, and the last one needs no ending.
pub struct LineReader<R> {
    source: R,
    /// Grows to hold a long line, and shrinks again after it.
    buffer: Vec<u8>,
    block_bytes: usize,
    /// The line lent out last, without its ending.
    line: Range<usize>,
    /// Whole lines that are yet to be lent out.
    ready: Range<usize>,
    /// What was read beyond `ready`: the start of a line.
    partial: Range<usize>,
    line_number: u64,
    drop_bom: bool,
    exhausted: bool,
    pub(crate) tally: Option<Tally>,
    pub(crate) frames: Option<Frames>,
}

impl<R: Read> LineReader<R> {
    /// Reads `source` in large blocks, so it needs no buffer of its own.
    pub fn new(source: R) -> Self {
        Self::with_capacity(BLOCK_BYTES, source)
    }

    /// Starts with a buffer of `bytes`, for when many readers are open at once.
    pub fn with_capacity(bytes: usize, source: R) -> Self {
        LineReader {
            source,
            buffer: Vec::new(),
            block_bytes: bytes.max(1),
            line: 0..0,
            ready: 0..0,
            partial: 0..0,
            line_number: 0,
            drop_bom: false,
            exhausted: false,
            tally: None,
            frames: None,
        }
    }

    /// Drops a UTF-8 byte order mark, if the source starts with one.
    pub fn drop_bom(&mut self) {
        self.drop_bom = true;
    }

    /// The next line, without its ending.
    #[inline]
    pub fn next_line(&mut self) -> io::Result<Option<&[u8]>> {
        Ok(self.advance()?.then(|| self.line()))
    }

    /// Moves to the next line, and says whether there is one. Unlike [`Self::next_line`], this
    /// leaves the reader free to be borrowed again.
    #[inline]
    pub fn advance(&mut self) -> io::Result<bool> {
        if self.ready.is_empty() && !self.fill_with_lines()? {
            return Ok(false);
        }
        let ready = &self.buffer[self.ready.clone()];
        let end = self.ready.start + find_near(b'\n', ready).unwrap_or(ready.len());
        self.line = self.ready.start..end;
        self.ready.start = end + 1;
        self.line_number += 1;
        Ok(true)
    }

    /// The line that the reader last moved to.
    #[inline]
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line.clone()]
    }

    /// The number of that line, from 1. Lines taken as blocks or chunks are not counted.
    pub fn line_number(&self) -> u64 {
        self.line_number
    }

    /// One or more whole lines, each ending in one LF whatever it ended in before.
    pub fn next_block(&mut self) -> io::Result<Option<&[u8]>> {
        let found = !self.ready.is_empty() || self.fill_with_lines()?;
        Ok(found.then(|| self.take_ready()))
    }

    /// Unchanged bytes, for input whose units are not lines. `whole` is shown the unread bytes and
    /// returns how many of them form complete units, if any do. The last chunk is whatever remains.
    pub fn next_chunk(
        &mut self,
        whole: impl Fn(&[u8]) -> Option<usize>,
    ) -> io::Result<Option<&[u8]>> {
        let found = !self.ready.is_empty() || self.fill(whole)?;
        Ok(found.then(|| self.take_ready()))
    }

    /// Gives the source back. What was read ahead is lost.
    pub fn into_inner(self) -> R {
        self.source
    }

    /// Where several files share a task, has the input end with each. It must come before any read.
    #[doc(hidden)]
    pub fn part_files(&mut self) {
        if let Some(frames) = &mut self.frames {
            frames.parts_files = true;
        }
    }

    /// Goes on after such an end, and says whether there is another file.
    #[doc(hidden)]
    pub fn next_file(&mut self) -> bool {
        let has_next = self.frames.as_mut().is_some_and(Frames::enter_next_file);
        if has_next {
            (self.exhausted, self.line_number) = (false, 0);
        }
        has_next
    }

    fn take_ready(&mut self) -> &[u8] {
        &self.buffer[std::mem::take(&mut self.ready)]
    }

    fn fill_with_lines(&mut self) -> io::Result<bool> {
        if !self.fill(whole_lines)? {
            return Ok(false);
        }
        self.ready.end = self.ready.start + rewrite_endings(&mut self.buffer[self.ready.clone()]);
        if self.buffer[self.ready.end - 1] != b'\n' {
            // Only at the end of the source, so nothing follows that this could overwrite.
            self.buffer.truncate(self.ready.end);
            self.buffer.push(b'\n');
            self.ready.end += 1;
            self.partial = 0..0;
        }
        Ok(true)
    }

    fn fill(&mut self, whole: impl Fn(&[u8]) -> Option<usize>) -> io::Result<bool> {
        let mut filled = self.partial.len();
        self.buffer.copy_within(self.partial.clone(), 0);
        (self.line, self.partial) = (0..0, 0..0);
        if filled < self.block_bytes && self.buffer.len() > 4 * self.block_bytes {
            self.buffer.truncate(self.block_bytes);
            self.buffer.shrink_to_fit();
        }
        let end = loop {
            if self.exhausted {
                break filled;
            }
            if filled == self.buffer.len() {
                self.grow()?;
            }
            let outcome = match &mut self.frames {
                None => self.source.read(&mut self.buffer[filled..]),
                Some(frames) => frames.read(&mut self.source, &mut self.buffer[filled..]),
            };
            match outcome {
                Ok(0) => self.exhausted = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            }
            // Searching a long line after every read would take quadratic time.
            let worth_a_search = filled <= self.block_bytes || filled == self.buffer.len();
            if worth_a_search && let Some(end) = whole(&self.buffer[..filled]) {
                break end;
            }
        };
        let has_bom = std::mem::take(&mut self.drop_bom) && self.buffer[..end].starts_with(BOM);
        self.ready = if has_bom { BOM.len() } else { 0 }..end;
        self.partial = end..filled;
        self.tally.inspect(|tally| tally.add(&self.buffer[..end]));
        Ok(!self.ready.is_empty())
    }

    fn grow(&mut self) -> io::Result<()> {
        let limit = MAX_LINE_BYTES + b"\r\n".len();
        let size = self.buffer.len();
        if size >= limit {
            let problem = format!(
                "a line is longer than the limit of {} MiB; is this a text file?",
                MAX_LINE_BYTES >> 20
            );
            return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
        }
        // Growing by an eighth keeps the memory close to the line's length.
        self.buffer.resize((size + self.block_bytes.max(size / 8)).min(limit), 0);
        Ok(())
    }
}

/// The number of LFs.
pub fn count_lines(bytes: &[u8]) -> u64 {
    bytecount::count(bytes, b'\n') as u64
}

/// As `memchr`, whose call alone costs more than this where the byte is among the first few.
#[inline(always)]
pub(crate) fn find_near(wanted: u8, bytes: &[u8]) -> Option<usize> {
    let mut rest = bytes;
    for _ in 0..2 {
        let Some((first, others)) = rest.split_first_chunk() else {
            return rest
                .iter()
                .position(|&byte| byte == wanted)
                .map(|at| bytes.len() - rest.len() + at);
        };
        if let at @ ..16 = window::find(first, wanted..=wanted) {
            return Some(bytes.len() - rest.len() + at);
        }
        rest = others;
    }
    memchr(wanted, rest).map(|at| bytes.len() - rest.len() + at)
}

/// The length of the lines in `bytes` whose endings are certain: a last CR may be half a CRLF.
pub fn whole_lines(bytes: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|at| at + 1)
}

/// Turns each CRLF and lone CR into LF, in place, and returns the new length.
fn rewrite_endings(bytes: &mut [u8]) -> usize {
    let (mut read, mut written) = (0, 0);
    while let Some(length) = memchr(b'\r', &bytes[read..]) {
        bytes.copy_within(read..read + length, written);
        read += length + 1;
        read += usize::from(bytes.get(read) == Some(&b'\n'));
        bytes[written + length] = b'\n';
        written += length + 1;
    }
    if read != written {
        bytes.copy_within(read.., written);
    }
    written + bytes.len() - read
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;
    use proptest::prelude::*;

    use super::*;

    fn lines_of(text: &[u8], capacity: usize) -> Vec<Vec<u8>> {
        let mut reader = LineReader::with_capacity(capacity, text);
        reader.drop_bom();
        std::iter::from_fn(|| reader.next_line().unwrap().map(<[u8]>::to_vec)).collect()
    }

    proptest! {
        #[test]
        fn lines_do_not_depend_on_the_buffer(
            text in "\u{feff}?[ab\r\n\u{feff}]{0,40}",
            capacity in 1..9usize,
        ) {
            let clean = text.strip_prefix('\u{feff}').unwrap_or(&text);
            let clean = clean.replace("\r\n", "\n").replace('\r', "\n");
            let wanted: Vec<_> = clean.as_bytes().lines().collect();
            prop_assert_eq!(lines_of(text.as_bytes(), capacity), wanted);
        }

        #[test]
        fn the_first_match_is_found(bytes in proptest::collection::vec(0..40u8, 0..80)) {
            prop_assert_eq!(find_near(9, &bytes), memchr(9, &bytes));
        }

        #[test]
        fn chunks_keep_every_byte(text in "[ab \r\n]{0,40}", capacity in 1..9usize) {
            let mut reader = LineReader::with_capacity(capacity, text.as_bytes());
            let mut joined = Vec::new();
            let words = |bytes: &[u8]| bytes.rfind_byte(b' ').map(|at| at + 1);
            while let Some(chunk) = reader.next_chunk(words).unwrap() {
                joined.extend_from_slice(chunk);
                prop_assert!(chunk.ends_with(b" ") || joined.len() == text.len());
            }
            prop_assert_eq!(joined, text.as_bytes());
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = LineReader::new(io::repeat(b'x')).next_line().unwrap_err();
        assert!(error.to_string().contains("256 MiB"));
    }
}
