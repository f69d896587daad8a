//! Writes the output folder of `--into`, with a part for each bucket.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::commit;
use record::{Description, stored};

use crate::shared::memory;

/// The rows of a part are written once this many bytes of them are waiting, at the latest.
const MAX_PENDING_BYTES: usize = 128 << 10;

/// Creates the folder at `path`, with the rows that `write_rows` gives and their description.
pub fn write(
    path: &Path,
    buckets: u32,
    description: &Description,
    write_rows: impl FnOnce(&mut PartWriter) -> Result<()>,
) -> Result<()> {
    let is_free = match fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => !path.exists(),
    };
    ensure!(is_free, "{} already exists; remove it first", path.display());
    // A vector may take twice its length, so the parts share half of the memory.
    let pending_limit = (memory::for_data()? / 2 / buckets as usize).min(MAX_PENDING_BYTES);
    create_atomically(path, |hidden| {
        let pending = vec![Vec::new(); buckets as usize];
        let mut parts = PartWriter { hidden, path, pending, pending_limit };
        write_rows(&mut parts)?;
        parts.finish(description).with_context(|| cannot_write(path))
    })
}

/// Has `fill` write into a hidden folder beside `path`, and then renames that to `path`.
fn create_atomically(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let create = || {
        let parent = std::path::absolute(path)?.with_file_name("");
        fs::create_dir_all(&parent)?;
        // As for any new folder, only the umask limits who may read it.
        let permissions = Permissions::from_mode(0o777);
        tempfile::Builder::new().prefix(".partition-").permissions(permissions).tempdir_in(parent)
    };
    let hidden = create().with_context(|| format!("cannot create {}", path.display()))?;
    fill(hidden.path())?;
    commit::sync(hidden.path())
        .and_then(|()| commit::mark_whole(hidden.path()))
        .and_then(|()| commit::publish(hidden.path(), path))
        .with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Appends rows to the parts. A part is open only while it is written, so there may be more parts
/// than file descriptors.
pub struct PartWriter<'a> {
    /// The folder that holds the parts for now.
    hidden: &'a Path,
    /// The name that the folder will have, for messages.
    path: &'a Path,
    /// For each bucket, the lines that are yet to be written.
    pending: Vec<Vec<u8>>,
    pending_limit: usize,
}

impl PartWriter<'_> {
    #[inline]
    pub fn write(&mut self, bucket: usize, row: &[u8]) -> Result<()> {
        let lines = &mut self.pending[bucket];
        lines.extend_from_slice(row);
        lines.push(b'\n');
        if lines.len() >= self.pending_limit {
            self.flush(bucket).with_context(|| cannot_write(self.path))?;
        }
        Ok(())
    }

    fn flush(&mut self, bucket: usize) -> io::Result<()> {
        let part = self.hidden.join(format!("part-{bucket:05}"));
        File::options().create(true).append(true).open(part)?.write_all(&self.pending[bucket])?;
        self.pending[bucket].clear();
        Ok(())
    }

    /// Writes the rest of every part, which creates the empty ones, and then the description.
    fn finish(mut self, description: &Description) -> io::Result<()> {
        for bucket in 0..self.pending.len() {
            self.flush(bucket)?;
        }
        let text = stored::lines(description).join("\n") + "\n";
        fs::write(self.hidden.join(stored::FILE_NAME), text)
    }
}
