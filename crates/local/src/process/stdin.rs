//! The pipe to a command.

use std::fs::File;
use std::io::{self, PipeWriter, Take, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// A longer write is made in pieces, so that each piece shows as progress.
const MAX_WRITE_BYTES: usize = 1 << 20;

/// What the feeding thread shares with the others.
pub(super) struct Feeding<'a> {
    activity: &'a AtomicU64,
    bytes: AtomicU64,
    /// Tells the feeding thread to give up. Closing our reading end of the pipe would not do, since
    /// a stray process may hold another.
    is_abandoned: AtomicBool,
}

impl<'a> Feeding<'a> {
    pub fn new(activity: &'a AtomicU64) -> Feeding<'a> {
        Feeding { activity, bytes: AtomicU64::new(0), is_abandoned: AtomicBool::new(false) }
    }

    /// How much has gone into the pipe so far.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Makes the next write fail, as if the pipe were broken.
    pub fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
    }

    fn note_write(&self, bytes: usize) -> io::Result<()> {
        self.bytes.fetch_add(bytes as u64, Relaxed);
        self.activity.fetch_add(1, Relaxed);
        if self.is_abandoned.load(Relaxed) { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

/// A command's stdin. It has no buffer.
pub struct Stdin<'a> {
    pipe: PipeWriter,
    feeding: &'a Feeding<'a>,
}

impl<'a> Stdin<'a> {
    pub(super) fn new(pipe: PipeWriter, feeding: &'a Feeding<'a>) -> Stdin<'a> {
        Stdin { pipe, feeding }
    }

    /// Sends `bytes`. Where the system can, the pipe gets the file's cached pages and no copy.
    pub fn splice(&mut self, bytes: &mut Take<&File>) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        while bytes.limit() > 0 {
            use rustix::pipe::{SpliceFlags, splice};
            let wanted = bytes.limit().min(1 << 30) as usize;
            let moved =
                splice(bytes.get_ref(), None, &self.pipe, None, wanted, SpliceFlags::empty());
            // Some file systems cannot splice. The plain copy below meets any real error again.
            let Ok(moved @ 1..) = moved else { break };
            self.feeding.note_write(moved)?;
            bytes.set_limit(bytes.limit() - moved as u64);
        }
        io::copy(bytes, self)?;
        Ok(())
    }
}

impl Write for Stdin<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(MAX_WRITE_BYTES)];
        self.pipe.write_all(piece)?;
        self.feeding.note_write(piece.len())?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
