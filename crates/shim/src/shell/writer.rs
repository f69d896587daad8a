//! Writes files so that each appears whole or not at all.
//!
//! The files of one command are first written to a hidden folder beside their destination. One sync
//! then puts all of them on disk, and each is renamed into its place.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use host::TempFolder;
use tempfile::TempPath;

use super::context::Shell;
use crate::files::{Entry, Problem, System};

/// The mode of a new file, before the umask takes from it.
const NEW_FILE_MODE: u32 = 0o666;

/// Whether a signal would now remove the hidden folders. Most commands never need that.
static HANDLES_SIGNALS: AtomicBool = AtomicBool::new(false);

pub struct Writer<'a> {
    shell: &'a Shell<'a>,
    /// The file that is to be written, or the folder under which all the files will lie.
    destination: &'a Entry,
    may_replace: bool,
    drafts: Vec<Draft>,
    /// The hidden folder. It is made for the first draft.
    holder: Option<TempFolder>,
}

/// A whole file that is not yet in its place.
struct Draft {
    file: TempPath,
    target: Entry,
}

impl<'a> Writer<'a> {
    pub fn new(shell: &'a Shell<'a>, destination: &'a Entry, may_replace: bool) -> Writer<'a> {
        Writer { shell, destination, may_replace, drafts: Vec::new(), holder: None }
    }

    /// Has `fill` write the file that is to become `target`. It gets that file's present path too.
    pub fn write(
        &mut self,
        target: &Entry,
        fill: impl FnOnce(&mut File, &Path) -> Result<()>,
    ) -> Result<()> {
        let is_free = !target.exists() || (self.may_replace && !target.is_folder());
        ensure!(is_free, target.problem(Problem::Exists));
        let failed = |error| target.io_error(error);
        if target.is_stream() {
            let mut stream = File::options().append(true).open(&target.real).map_err(failed)?;
            return fill(&mut stream, &target.real);
        }
        let mut builder = tempfile::Builder::new();
        builder.permissions(Permissions::from_mode(NEW_FILE_MODE));
        let draft = self.holder().and_then(|folder| builder.tempfile_in(folder)).map_err(failed)?;
        let (mut file, path) = draft.into_parts();
        fill(&mut file, &path)?;
        self.drafts.push(Draft { file: path, target: target.clone() });
        Ok(())
    }

    fn holder(&mut self) -> io::Result<&Path> {
        let holder = match self.holder.take() {
            Some(holder) => holder,
            None => {
                if !HANDLES_SIGNALS.swap(true, Ordering::Relaxed) {
                    host::cleanup::on_signals_without_children()?;
                }
                let nearest = self.destination.real.ancestors().find(|path| path.is_dir());
                TempFolder::outermost(nearest.unwrap_or("/".as_ref()), ".tabmill-")?
            }
        };
        Ok(self.holder.insert(holder).path())
    }

    /// Puts the files in their places. An error about one of them is reported, and the rest go on.
    pub fn finish(self) -> Result<()> {
        if let Some(holder) = &self.holder {
            protocol::commit::sync(holder.path()).map_err(|error| self.destination.error(error))?;
        }
        for draft in self.drafts {
            self.shell.tolerate(draft.publish(self.may_replace))?;
        }
        Ok(())
    }
}

/// Replaces an HDFS file that has hard links with a copy, before it is changed in place. Another of
/// its names may be outside the root.
pub fn detach_from_hard_links(shell: &Shell, entry: &Entry) -> Result<()> {
    let is_shared =
        entry.metadata.as_ref().is_some_and(|found| found.is_file() && found.nlink() > 1);
    if entry.system != System::Hdfs || !is_shared {
        return Ok(());
    }
    let earlier_errors = shell.error_count();
    let mut writer = Writer::new(shell, entry, true);
    writer.write(entry, |file, _| {
        let copied = io::copy(&mut entry.open()?, file).map_err(|error| entry.error(error));
        copied.and_then(|_| Ok(file.set_modified(entry.modified().try_into()?)?))
    })?;
    writer.finish()?;
    ensure!(shell.error_count() == earlier_errors, entry.error("Left as it was"));
    Ok(())
}

impl Draft {
    fn publish(self, may_replace: bool) -> Result<()> {
        let Draft { file, target } = self;
        target.create_parents()?;
        let moved = if may_replace {
            file.persist(&target.real)
        } else {
            file.persist_noclobber(&target.real)
        };
        moved.map_err(|failure| target.io_error(failure.error))
    }
}
