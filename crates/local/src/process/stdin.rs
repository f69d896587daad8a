//! The pipe to a command.

use std::io::{self, PipeWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use protocol::frames;

pub struct Stdin<'a> {
    pub pipe: PipeWriter,
    pub is_framed: bool,
    pub(super) activity: &'a AtomicU64,
    /// Closing our reading end would not stop the feeder, since a stray process may hold another.
    pub(super) is_abandoned: &'a AtomicBool,
    /// Bytes so far.
    pub(super) fed: &'a AtomicU64,
}

impl Stdin<'_> {
    /// Must come before bytes that go straight to the pipe.
    pub fn announce(&mut self, bytes: u64) -> io::Result<()> {
        if self.is_framed { frames::begin_bytes(&mut self.pipe, bytes) } else { Ok(()) }
    }

    /// Must follow them. It fails once the command is over.
    pub fn note(&self, bytes: usize) -> io::Result<()> {
        self.fed.fetch_add(bytes as u64, Ordering::Relaxed);
        self.activity.fetch_add(1, Ordering::Relaxed);
        if self.is_abandoned.load(Ordering::Relaxed) {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            Ok(())
        }
    }
}

impl Write for Stdin<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(1 << 20)];
        self.announce(piece.len() as u64)?;
        self.pipe.write_all(piece)?;
        self.note(piece.len()).map(|()| piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
