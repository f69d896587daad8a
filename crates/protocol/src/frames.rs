//! Several files on one stdin, in frames that give their length. See docs/capabilities.md.
//!
//! ```text
//! file 10<LF>file:/in/abytes 4<LF>one<LF>bytes 4<LF>two<LF>file 10<LF>file:/in/b...
//! ```
//!
//! A `file` frame holds the URI of the file that the following `bytes` frames are from. The text
//! of each file ends with a line ending. A split can begin in the middle of a file, and then the
//! first file's frames hold the rest of that file. Every later file comes from its start.

use std::io::{self, Read, Write};
use std::sync::Mutex;

/// The engine sets this variable for a mapper whose stdin is framed.
pub const VARIABLE: &str = "TABMILL_FRAMED";

/// A header is a short word and a number, so a longer line cannot be one.
const MAX_HEADER_BYTES: usize = 32;

/// The URI of the file that is being read, once that is not the one in the task's environment.
static LATER_FILE: Mutex<Option<String>> = Mutex::new(None);

/// Writes the frame that begins a file.
pub fn begin_file(into: &mut impl Write, uri: &str) -> io::Result<()> {
    into.write_all(format!("file {}\n{uri}", uri.len()).as_bytes())
}

/// Writes the header of a frame of text. Exactly `count` bytes must follow.
pub fn begin_bytes(into: &mut impl Write, count: u64) -> io::Result<()> {
    into.write_all(format!("bytes {count}\n").as_bytes())
}

/// The URI of the file that is being read, unless it is the task's first.
pub(crate) fn later_file() -> Option<String> {
    LATER_FILE.lock().unwrap().clone()
}

/// Takes the frames off a source.
#[derive(Default)]
pub(crate) struct Frames {
    /// Whether the text seems to end with each file, or goes on into the next.
    pub parts_files: bool,
    /// The bytes of the current frame that are yet to be read.
    left: u64,
    /// The URI of a file whose frame has been read, but which has not been entered.
    next_file: Option<String>,
}

impl Frames {
    /// `None` unless the engine says that `source` is framed.
    pub fn if_wanted(source: &mut impl Read) -> io::Result<Option<Frames>> {
        if std::env::var_os(VARIABLE).is_none() {
            return Ok(None);
        }
        let mut frames = Frames::default();
        frames.begin_frame(source)?;
        // The environment describes the first file, and also says where in it the split starts.
        frames.next_file = None;
        Ok(Some(frames))
    }

    /// Reads text as `Read::read` does. One read never holds text of two files.
    pub fn read(&mut self, source: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            if !self.parts_files {
                self.enter_next_file();
            }
            if self.next_file.is_some() || !self.begin_frame(source)? {
                return Ok(0);
            }
        }
        let count = source.take(self.left).read(buffer)?;
        self.left -= count as u64;
        Ok(count)
    }

    /// Lets reads go on into the next file. Returns false if no read has come up against one.
    pub fn enter_next_file(&mut self) -> bool {
        let Some(uri) = self.next_file.take() else { return false };
        *LATER_FILE.lock().unwrap() = Some(uri);
        true
    }

    /// Reads the next frame's header, and all of a `file` frame. Returns false at the source's end.
    fn begin_frame(&mut self, source: &mut impl Read) -> io::Result<bool> {
        let Some(header) = read_header(source)? else { return Ok(false) };
        let (kind, count) = header.split_once(' ').ok_or_else(not_framed)?;
        let count = count.parse().map_err(|_| not_framed())?;
        match kind {
            "bytes" => self.left = count,
            "file" => self.next_file = Some(io::read_to_string(source.take(count))?),
            _ => return Err(not_framed()),
        }
        Ok(true)
    }
}

/// The next line, or `None` at the end of the source. It is read a byte at a time, so that nothing
/// of the frame is taken. Stdin's own buffer makes that cheap.
fn read_header(source: &mut impl Read) -> io::Result<Option<String>> {
    let mut header = String::new();
    let mut byte = [0];
    while header.len() < MAX_HEADER_BYTES {
        match source.read(&mut byte)? {
            0 if header.is_empty() => return Ok(None),
            0 => break,
            _ if byte == *b"\n" => return Ok(Some(header)),
            _ => header.push(char::from(byte[0])),
        }
    }
    Err(not_framed())
}

fn not_framed() -> io::Error {
    io::Error::other(format!("{VARIABLE} is set, but the input is not framed"))
}
