//! Several files on one stdin, for a job with the hint `tabmill.input.framed`.
//!
//! ```text
//! file 10<LF>file:/in/abytes 4<LF>one<LF>bytes 4<LF>two<LF>file 10<LF>file:/in/b...
//! ```
//!
//! Each file ends with a line ending, and only the first may lack its start.

use std::io::{self, Read, Write};
use std::sync::Mutex;

/// Set for a mapper whose stdin is framed.
pub const VARIABLE: &str = "TABMILL_FRAMED";

const MAX_HEAD_BYTES: usize = 32;

/// The environment names only the first file.
static LATER_FILE: Mutex<Option<String>> = Mutex::new(None);

pub fn begin_file(into: &mut impl Write, uri: &str) -> io::Result<()> {
    into.write_all(format!("file {}\n{uri}", uri.len()).as_bytes())
}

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
    /// Whether a read ends with its file, or goes on into the next.
    pub parts_files: bool,
    /// Of the current frame.
    left: u64,
    next_file: Option<String>,
}

impl Frames {
    pub fn if_wanted(source: &mut impl Read) -> io::Result<Option<Frames>> {
        if std::env::var_os(VARIABLE).is_none() {
            return Ok(None);
        }
        let mut frames = Frames::default();
        frames.next_frame(source)?;
        Ok(Some(Frames { next_file: None, ..frames }))
    }

    pub fn read(&mut self, source: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            if !self.parts_files {
                self.enter_next_file();
            }
            if self.next_file.is_some() || !self.next_frame(source)? {
                return Ok(0);
            }
        }
        let count = source.take(self.left).read(buffer)?;
        self.left -= count as u64;
        Ok(count)
    }

    /// False if no read has come up against another file.
    pub fn enter_next_file(&mut self) -> bool {
        let Some(uri) = self.next_file.take() else { return false };
        *LATER_FILE.lock().unwrap() = Some(uri);
        true
    }

    /// False at the end of the source.
    fn next_frame(&mut self, source: &mut impl Read) -> io::Result<bool> {
        let (mut head, mut byte) = (String::new(), [0]);
        while head.len() < MAX_HEAD_BYTES && source.read(&mut byte)? == 1 && byte != *b"\n" {
            head.push(char::from(byte[0]));
        }
        match head.split_once(' ').and_then(|(kind, count)| Some((kind, count.parse().ok()?))) {
            Some(("bytes", count)) => self.left = count,
            Some(("file", count)) => self.next_file = Some(io::read_to_string(source.take(count))?),
            _ if byte == [0] && head.is_empty() => return Ok(false),
            _ => {
                let problem = format!("{VARIABLE} is set, but the input is not framed");
                return Err(io::Error::other(problem));
            }
        }
        Ok(true)
    }
}
