//! Operations on a stdout that is a regular file, which the outlet and the guardian share.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};

/// Stdout, if it is a regular file. The handle shares stdout's position and flags.
pub(crate) fn open() -> Option<File> {
    let file = duplicate(io::stdout().as_fd()).ok()?;
    if file.metadata().ok()?.is_file() { Some(file) } else { None }
}

/// Empties stdout, unless another program has written to it and so moved it from `position`.
///
/// The caller has killed the tasks, after which Linux lets none of them begin a write.
pub(crate) fn take_back_rows(position: u64) {
    if let Some(file) = open()
        && position_of(&file) == Some(position)
    {
        let _ = empty(&file);
    }
}

fn empty(mut file: &File) -> io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    set_append(file, false)
}

pub(crate) fn position_of(mut file: &File) -> Option<u64> {
    file.stream_position().ok()
}

pub(crate) fn set_append(file: &File, appends: bool) -> io::Result<()> {
    let mut flags = fcntl_getfl(file)?;
    flags.set(OFlags::APPEND, appends);
    Ok(fcntl_setfl(file, flags)?)
}

pub(crate) fn duplicate(stream: BorrowedFd) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}
