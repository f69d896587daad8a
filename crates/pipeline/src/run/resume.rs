//! The folder in which `--resume` keeps finished jobs. It holds two entries for each:
//!
//! ```text
//! NAME-ROUND.FINGERPRINT        the job's output
//! NAME-ROUND.FINGERPRINT.done   a stamp of that output, and then a line `TOTAL NAME` per counter
//! ```
//!
//! A loop removes the outputs of its earlier rounds, but keeps their notes. A later run can thus
//! tell that the last whole round still follows from the first.
//!
//! This format may change in any release, because a fingerprint covers `tabmill` itself.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::glob;
use job::{Counters, shell_word};
use xxhash_rust::xxh3::Xxh3Default;

use crate::language::file_name;
use crate::plan::Request;

/// The permission bits of the group and of others.
const NOT_OWNER: u32 = 0o077;

/// Starts the name of each such folder.
pub const PREFIX: &str = "tabmill-resume-";
/// The file that tells a user which command the folder belongs to.
pub const COMMAND_FILE: &str = "_command";

pub struct ResumeFolder {
    path: PathBuf,
    /// Keeps a second run of the same command out.
    _lock: File,
}

impl ResumeFolder {
    /// Opens or makes the folder for this user's runs of this pipeline, from this working folder
    /// and with this output. It lies beside the scratch folder.
    pub fn open(request: &Request) -> Result<ResumeFolder> {
        let user = rustix::process::geteuid().as_raw();
        let mut hasher = Xxh3Default::new();
        user.hash(&mut hasher);
        std::env::current_dir()?.hash(&mut hasher);
        request.program.name.hash(&mut hasher);
        request.options.output.hash(&mut hasher);
        let name = format!("{PREFIX}{:016x}", hasher.finish());
        let path = request.scratch.with_file_name(name);

        let created = DirBuilder::new().mode(0o700).recursive(true).create(&path);
        let found = created
            .and_then(|()| path.symlink_metadata())
            .with_context(|| format!("cannot create {}", path.display()))?;
        // The name can be guessed, so someone else may have made the folder first.
        ensure!(
            is_private(&found),
            "{} is not private to you; name another folder with --tmp",
            path.display()
        );
        let lock = lock(&path)?.context("the same command is still running with --resume")?;
        fs::write(path.join(COMMAND_FILE), own_command()?)?;
        Ok(ResumeFolder { path, _lock: lock })
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.path)
    }

    pub fn saved(&self, job: &str, round: u32, fingerprint: u128) -> SavedJob<'_> {
        let name = format!("{}-{round}", file_name(job));
        let output = self.path.join(format!("{name}.{fingerprint:032x}"));
        SavedJob { folder: &self.path, name, output }
    }

    pub fn remove(self) -> Result<()> {
        Ok(fs::remove_dir_all(&self.path)?)
    }
}

/// Whether it is a folder that only this user can enter.
pub fn is_private(found: &Metadata) -> bool {
    let is_own = found.uid() == rustix::process::geteuid().as_raw();
    found.is_dir() && is_own && found.mode() & NOT_OWNER == 0
}

/// `None` if a run holds the folder.
pub fn lock(folder: &Path) -> io::Result<Option<File>> {
    let file = File::open(folder)?;
    let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    Ok((!is_taken).then_some(file))
}

/// This process's command, as a line of shell.
fn own_command() -> io::Result<String> {
    let folder = shell_word(&std::env::current_dir()?.to_string_lossy());
    let words: Vec<_> =
        std::env::args_os().map(|word| shell_word(&word.to_string_lossy())).collect();
    Ok(format!("cd {folder} && {}", words.join(" ")))
}

/// The place of one round of one job, with one fingerprint.
pub struct SavedJob<'a> {
    folder: &'a Path,
    /// What the entries of this round are called, up to their fingerprint.
    name: String,
    output: PathBuf,
}

impl SavedJob<'_> {
    pub fn output(&self) -> &Path {
        &self.output
    }

    /// The job's counters, if an earlier run finished it, and its output is either gone or as it
    /// was.
    pub fn noted_counters(&self) -> Option<Counters> {
        let note = fs::read_to_string(note_of(&self.output)).ok()?;
        let (stamp, lines) = note.split_once('\n')?;
        if self.output.exists() && stamp != stamp_of(&self.output).ok()? {
            return None;
        }
        let mut counters = Counters::default();
        for (total, name) in lines.lines().filter_map(|line| line.split_once(' ')) {
            counters.add("", name, total.parse().ok()?);
        }
        Some(counters)
    }

    /// Removes what earlier runs left of this round, under any fingerprint.
    pub fn clear(&self) -> Result<()> {
        for path in glob::children(self.folder)? {
            if path.file_prefix() == Some(self.name.as_ref()) {
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
            }
        }
        Ok(())
    }

    pub fn mark_done(&self, counters: &Counters) -> Result<()> {
        let mut text = stamp_of(&self.output)? + "\n";
        for (_, name, total) in counters.of_tasks() {
            text += &format!("{total} {name}\n");
        }
        let mut note = tempfile::NamedTempFile::new_in(self.folder)?;
        note.write_all(text.as_bytes())?;
        note.as_file().sync_all()?;
        note.persist(note_of(&self.output))?;
        Ok(())
    }
}

fn note_of(output: &Path) -> PathBuf {
    output.with_added_extension("done")
}

/// The stamp that a job's output had when the job ended. The output itself may be gone.
pub fn noted_stamp_of(output: &Path) -> Result<String> {
    let note = fs::read_to_string(note_of(output))?;
    Ok(note.lines().next().unwrap_or_default().to_owned())
}

/// A hash of a job's output that changes if a part is lost or edited.
fn stamp_of(output: &Path) -> Result<String> {
    let mut hasher = Xxh3Default::new();
    for file in host::list_files(output, &|_| Ok(()))? {
        (&file.path, file.len, file.path.metadata()?.modified()?).hash(&mut hasher);
    }
    Ok(format!("{:x}", hasher.digest128()))
}
