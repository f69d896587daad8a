//! An input of which only the start has been copied, so that a job can take the rest as it arrives.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use job::{InputFile, Stream};

use super::copies::{self, explain};
use super::tail::StreamTail;

/// An input of at most so many bytes is copied whole, which takes no time to speak of.
pub const MIN_START_BYTES: u64 = 8 << 20;

/// To plan for too much input costs little, and to plan for too little may cost much.
const MIN_ASSUMED_BYTES: u64 = 1 << 30;
const ASSUMED_BYTES_PER_BYTE_SO_FAR: u64 = 4;

pub struct Arriving {
    /// The user's file, for messages.
    original: InputFile,
    /// The copy of its start.
    start: InputFile,
    scratch: PathBuf,
    /// It is `None` once it has been taken or copied.
    rest: Mutex<Option<Stream>>,
    tail: StreamTail,
}

impl Arriving {
    pub fn new(
        original: InputFile,
        start: InputFile,
        rest: Stream,
        scratch: PathBuf,
    ) -> io::Result<Arriving> {
        let (tail, rest) = StreamTail::follow(&start, rest)?;
        Ok(Arriving { original, start, scratch, rest: Mutex::new(Some(rest)), tail })
    }

    /// The size that the whole text is taken to have.
    pub fn assumed_bytes(&self) -> u64 {
        (ASSUMED_BYTES_PER_BYTE_SO_FAR * self.start.len).max(MIN_ASSUMED_BYTES)
    }

    /// What follows the start, for the one job that will read the input.
    pub fn take_rest(&self) -> Option<Stream> {
        self.rest.lock().unwrap().take()
    }

    /// Makes the copy whole, for jobs that need it as a file.
    pub fn copy_rest(&self) -> Result<()> {
        let Some(rest) = self.take_rest() else { return Ok(()) };
        let copy = File::options().append(true).open(&self.start.path);
        let copied = copy.and_then(|copy| copies::append(rest, copy));
        copied.map(drop).map_err(|error| explain(&self.original, &error, &self.scratch))
    }

    /// Reads what no job has, so that the program which writes it does not fail. Returns the last
    /// bytes of the whole text, unless a job has had enough before its end.
    pub fn finish(&self) -> Result<Option<Vec<u8>>> {
        if let Some(mut rest) = self.take_rest() {
            io::copy(&mut rest, &mut io::sink())
                .map_err(|error| explain(&self.original, &error, &self.scratch))?;
        }
        Ok(self.tail.bytes())
    }
}
