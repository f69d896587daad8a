//! Where sorted runs are kept: in memory while the budget lasts, then in temporary files.

use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The budget for runs in memory, and the folder for the rest. All threads of a job share one.
pub struct Store {
    folder: PathBuf,
    /// The part of the budget that no run has reserved. Dropping a run gives nothing back, since
    /// runs live until the merge, by when no more are made.
    free_memory: AtomicUsize,
    spilled_bytes: AtomicU64,
    gauge: Option<File>,
}

impl Store {
    pub fn new(folder: impl Into<PathBuf>, memory: usize) -> Store {
        Store {
            folder: folder.into(),
            free_memory: AtomicUsize::new(memory),
            spilled_bytes: AtomicU64::new(0),
            gauge: None,
        }
    }

    /// The position of this file moves on by each byte that is read back from disk. A process that
    /// shares the position can so follow a merge.
    pub fn with_gauge(self, gauge: File) -> Store {
        Store { gauge: Some(gauge), ..self }
    }

    pub(crate) fn note_read(&self, bytes: u64) {
        if let Some(mut gauge) = self.gauge.as_ref() {
            // This fails only past the size of the largest file, and the merge is right without it.
            let _ = gauge.seek_relative(bytes as i64);
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How much has gone to disk, over all passes.
    pub fn spilled_bytes(&self) -> u64 {
        self.spilled_bytes.load(Relaxed)
    }

    /// Takes `bytes` from the budget, or returns false if it has less than that left.
    pub(crate) fn reserve(&self, bytes: usize) -> bool {
        self.free_memory.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(bytes)).is_ok()
    }

    /// Gives back bytes that were reserved and are not needed after all.
    pub(crate) fn release(&self, bytes: usize) {
        self.free_memory.fetch_add(bytes, Relaxed);
    }

    /// Adds the folder and the way out to an error. `action` is a verb, such as `write`.
    pub(crate) fn explain(&self, action: &str, error: io::Error) -> io::Error {
        let folder = self.folder.display();
        let advice = protocol::text::room_advice(&error).unwrap_or("check that disk");
        let problem = format!(
            "cannot {action} a spill file in {folder}: {error}; \
             {advice}, or name another folder with --tmp"
        );
        io::Error::new(error.kind(), problem)
    }
}

/// A spill file as its runs share it. All access is by offset, so they need no lock.
pub(crate) struct OpenFile {
    pub file: File,
    /// By this another process finds it, if it is [handed over](crate::handover).
    pub number: Option<u64>,
}

/// A file of runs, one after another. By default it is made on first use and never has a name, so
/// nothing is left of it however the process ends.
#[derive(Default)]
pub(crate) struct SpillFile {
    file: Option<Arc<OpenFile>>,
    len: u64,
}

impl SpillFile {
    /// Goes on at the end of a file that exists.
    pub fn after(file: File) -> io::Result<SpillFile> {
        let len = file.metadata()?.len();
        Ok(SpillFile { file: Some(Arc::new(OpenFile { file, number: None })), len })
    }

    /// The offset at which the next bytes will be appended.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Appends `bytes`, and returns a handle through which they can be read back.
    pub fn append(&mut self, store: &Store, bytes: &[u8]) -> io::Result<Arc<OpenFile>> {
        let cannot_write = |error| store.explain("write", error);
        let open = match &self.file {
            Some(open) => open,
            None => {
                let file = tempfile::tempfile_in(&store.folder).map_err(cannot_write)?;
                self.file.insert(Arc::new(OpenFile { file, number: None }))
            }
        };
        open.file.write_all_at(bytes, self.len).map_err(cannot_write)?;
        self.len += bytes.len() as u64;
        store.spilled_bytes.fetch_add(bytes.len() as u64, Relaxed);
        Ok(Arc::clone(open))
    }
}
