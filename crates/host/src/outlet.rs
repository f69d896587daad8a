//! Lets tasks write to stdout directly, which spares printing a copy of their parts.
//!
//! This is safe only if stdout is an empty file, since the rows of a run that fails can then be
//! taken back. Other programs may share that stdout, and what they write must not be lost. So tasks
//! append through a handle of their own, and the position of stdout's handle shows whether another
//! program has written. Only if none has are the rows taken back.

use std::fs::{File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex};

use rustix::fs::{OFlags, fcntl_getfl};

use crate::cleanup::{self, Guard};
use crate::guardian::{self, Note};
use crate::stdout_file::{self, position_of, set_append};

/// Stdout as a place for rows. They are taken back on the way out, unless they have been kept.
pub struct Outlet {
    stdout: File,
    /// While there are rows to take back, the position that stdout has unless others have written.
    expected_position: Arc<Mutex<Option<u64>>>,
    _take_back: Guard,
}

/// The outlet, lent to the tasks of one job.
pub struct Loan<'a> {
    outlet: &'a Outlet,
    /// Appends to stdout's file, with a position of its own.
    pub file: File,
}

impl Outlet {
    /// Returns `None` unless stdout is a regular file, and stderr goes elsewhere.
    pub fn open() -> Option<Outlet> {
        let stdout = stdout_file::open()?;
        let stderr = stdout_file::duplicate(io::stderr().as_fd()).ok()?;
        if is_same(&stdout, &stderr.metadata().ok()?) {
            return None;
        }
        let expected_position = Arc::new(Mutex::new(None));
        let final_position = Arc::clone(&expected_position);
        let take_back = cleanup::defer(move || {
            if let Some(position) = *final_position.lock().unwrap() {
                stdout_file::take_back_rows(position);
            }
        });
        Some(Outlet { stdout, expected_position, _take_back: take_back })
    }

    /// Whether stdout is the file that `other` describes.
    pub fn is(&self, other: &Metadata) -> bool {
        is_same(&self.stdout, other)
    }

    /// Returns `None` unless the file is as `> FILE` leaves it, and no other run has borrowed it.
    pub fn lend(&self) -> Option<Loan<'_>> {
        let file = File::options().append(true).open("/proc/self/fd/1").ok()?;
        file.try_lock().ok()?;
        if !self.is_untouched() || fcntl_getfl(&self.stdout).ok()?.contains(OFlags::APPEND) {
            return None;
        }
        // Programs that share stdout would otherwise write over our rows.
        set_append(&self.stdout, true).ok()?;
        let loan = Loan { outlet: self, file };
        // One of them may have written just before that. Dropping the loan restores the flag.
        if !self.is_untouched() {
            return None;
        }
        self.expect_position(0);
        Some(loan)
    }

    /// From now on the rows stay, however the process ends.
    pub fn keep_rows(&self) {
        *self.expected_position.lock().unwrap() = None;
        guardian::tell(Note::RowsKept);
    }

    fn expect_position(&self, position: u64) {
        *self.expected_position.lock().unwrap() = Some(position);
        guardian::tell(Note::RowsPending(position));
    }

    fn is_untouched(&self) -> bool {
        position_of(&self.stdout) == Some(0)
            && self.stdout.metadata().is_ok_and(|found| found.len() == 0)
    }

    /// Leaves stdout as if the rows had been written through it, and returns its position.
    fn move_past_rows(&self) -> io::Result<u64> {
        let end = (&self.stdout).seek(SeekFrom::End(0))?;
        set_append(&self.stdout, false)?;
        Ok(end)
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let has_only_our_rows = position_of(&self.outlet.stdout) == Some(0);
        match self.outlet.move_past_rows() {
            Ok(end) if has_only_our_rows => self.outlet.expect_position(end),
            _ => self.outlet.keep_rows(),
        }
    }
}

fn is_same(file: &File, other: &Metadata) -> bool {
    file.metadata().is_ok_and(|own| own.dev() == other.dev() && own.ino() == other.ino())
}
