//! Stdout as a place for tasks to write to, which spares printing a copy of their parts.
//!
//! Tasks append through a handle of their own. So the position of stdout's, which other programs
//! may share, shows whether any of those has written. Only if none has are the rows taken back.

use std::fs::{File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex};

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};

use crate::cleanup::{self, Guard};
use crate::guardian;

/// Rows may go there before a run has succeeded, since they are taken back unless they are kept.
pub struct Outlet {
    stdout: File,
    /// While there are rows to take back, where stdout stands unless others have written.
    position: Arc<Mutex<Option<u64>>>,
    _guard: Guard,
}

/// The outlet, for the tasks of one job.
pub struct Loan<'a> {
    outlet: &'a Outlet,
    pub file: File,
}

impl Outlet {
    /// `None` unless stdout is a file that messages do not go to.
    pub fn open() -> Option<Outlet> {
        let (stdout, position) = (stdout_file()?, Arc::new(Mutex::new(None)));
        if is_same(&stdout, &duplicate(io::stderr().as_fd())?.metadata().ok()?) {
            return None;
        }
        let last = Arc::clone(&position);
        let undo = move || take_back(*last.lock().unwrap());
        let ((), _guard) = cleanup::guarded(|| Ok(((), undo))).ok()?;
        Some(Outlet { stdout, position, _guard })
    }

    pub fn is(&self, other: &Metadata) -> bool {
        is_same(&self.stdout, other)
    }

    /// `None` unless the file is as `> FILE` leaves it.
    pub fn lend(&self) -> Option<Loan<'_>> {
        let is_unused = || {
            position_of(&self.stdout) == Some(0)
                && self.stdout.metadata().is_ok_and(|found| found.len() == 0)
        };
        let file = File::options().append(true).open("/proc/self/fd/1").ok()?;
        file.try_lock().ok()?;
        if !is_unused() || fcntl_getfl(&self.stdout).ok()?.contains(OFlags::APPEND) {
            return None;
        }
        // Others would otherwise write over our rows.
        set_append(&self.stdout, true).ok()?;
        let loan = Some(Loan { outlet: self, file }).filter(|_| is_unused());
        loan.inspect(|_| self.expect(Some(0)))
    }

    pub fn keep_rows(&self) {
        self.expect(None);
    }

    fn expect(&self, position: Option<u64>) {
        *self.position.lock().unwrap() = position;
        guardian::tell_of_stdout(position);
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut stdout = &self.outlet.stdout;
        let has_only_ours = position_of(stdout) == Some(0);
        let end =
            stdout.seek(SeekFrom::End(0)).and_then(|end| set_append(stdout, false).map(|()| end));
        self.outlet.expect(end.ok().filter(|_| has_only_ours));
    }
}

/// Stdout, if it is a regular file.
pub(crate) fn stdout_file() -> Option<File> {
    duplicate(io::stdout().as_fd())
        .filter(|file| file.metadata().is_ok_and(|found| found.is_file()))
}

/// For when the tasks have been killed, after which Linux lets none of them begin a write.
pub(crate) fn take_back(position: Option<u64>) {
    if let Some(mut file) =
        stdout_file().filter(|file| position.is_some() && position_of(file) == position)
    {
        let _ =
            file.set_len(0).and_then(|()| file.rewind()).and_then(|()| set_append(&file, false));
    }
}

fn position_of(mut file: &File) -> Option<u64> {
    file.stream_position().ok()
}

fn set_append(file: &File, appends: bool) -> io::Result<()> {
    let mut flags = fcntl_getfl(file)?;
    flags.set(OFlags::APPEND, appends);
    Ok(fcntl_setfl(file, flags)?)
}

fn duplicate(stream: BorrowedFd) -> Option<File> {
    stream.try_clone_to_owned().ok().map(File::from)
}

fn is_same(file: &File, other: &Metadata) -> bool {
    file.metadata().is_ok_and(|own| (own.dev(), own.ino()) == (other.dev(), other.ino()))
}
