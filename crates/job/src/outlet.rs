//! Stdout as a place for tasks to write to, which spares printing a copy of their parts.

use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use rustix::fs::{OFlags, fcntl_getfl};

use crate::cleanup::{self, Guard};
use crate::guardian;

/// Rows may go there before a run has succeeded, since it is emptied again unless they are kept.
pub struct Outlet {
    file: File,
    is_in_doubt: Arc<AtomicBool>,
    _guard: Guard,
}

impl Outlet {
    /// `None` unless stdout is an empty file that we have to ourselves, as after `> FILE`.
    pub fn open() -> Option<Outlet> {
        let (mut file, is_in_doubt) = (stdout_file()?, Arc::new(AtomicBool::new(false)));
        let is_unused = file.metadata().ok()?.len() == 0 && file.stream_position().ok()? == 0;
        let is_shared = fcntl_getfl(&file).ok()?.contains(OFlags::APPEND)
            || is_same(&file, &duplicate(io::stderr().as_fd())?.metadata().ok()?);
        if !is_unused || is_shared {
            return None;
        }
        let must_empty = Arc::clone(&is_in_doubt);
        let undo = move || {
            if must_empty.load(SeqCst) {
                empty_stdout();
            }
        };
        let ((), _guard) = cleanup::guarded(|| Ok(((), undo))).ok()?;
        Some(Outlet { file, is_in_doubt, _guard })
    }

    pub fn is(&self, other: &Metadata) -> bool {
        is_same(&self.file, other)
    }

    /// All handles share one position, so each write follows the one before.
    pub fn lend(&self) -> io::Result<File> {
        self.doubt(true);
        self.file.try_clone()
    }

    pub fn keep_rows(&self) {
        self.doubt(false);
    }

    fn doubt(&self, is_in_doubt: bool) {
        if self.is_in_doubt.swap(is_in_doubt, SeqCst) != is_in_doubt {
            guardian::tell_of_stdout(is_in_doubt);
        }
    }
}

/// Stdout, if it is a regular file.
pub(crate) fn stdout_file() -> Option<File> {
    duplicate(io::stdout().as_fd())
        .filter(|file| file.metadata().is_ok_and(|found| found.is_file()))
}

/// For when the tasks have been killed, after which Linux lets none of them begin a write.
pub(crate) fn empty_stdout() {
    if let Some(mut file) = stdout_file() {
        let _ = file.rewind().and_then(|()| file.set_len(0));
    }
}

fn duplicate(stream: BorrowedFd) -> Option<File> {
    stream.try_clone_to_owned().ok().map(File::from)
}

fn is_same(file: &File, other: &Metadata) -> bool {
    file.metadata().is_ok_and(|own| (own.dev(), own.ino()) == (other.dev(), other.ino()))
}
