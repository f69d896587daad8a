//! The folder in which `--resume` keeps finished jobs. It holds two entries for each:
//!
//! ```text
//! NAME-ROUND.FINGERPRINT        the job's output
//! NAME-ROUND.FINGERPRINT.done   a stamp of that output, and then a line `TOTAL NAME` per counter
//! ```
//!
//! This format may change in any release, because a fingerprint covers `tabmill` itself.

use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::glob;
use job::Counters;
use xxhash_rust::xxh3::Xxh3Default;

use crate::language::file_name;
use crate::plan::Request;

/// The permission bits of the group and of others.
const NOT_OWNER: u32 = 0o077;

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
        let name = format!("tabmill-resume-{:016x}", hasher.finish());
        let path = request.scratch.with_file_name(name);

        let created = DirBuilder::new().mode(0o700).recursive(true).create(&path);
        let found = created
            .and_then(|()| path.symlink_metadata())
            .with_context(|| format!("cannot create {}", path.display()))?;
        // The name can be guessed, so someone else may have made the folder first.
        ensure!(
            found.is_dir() && found.uid() == user && found.mode() & NOT_OWNER == 0,
            "{} is not private to you; name another folder with --tmp",
            path.display()
        );
        let lock = File::open(&path)?;
        let is_taken = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        ensure!(!is_taken, "the same command is still running with --resume");
        Ok(ResumeFolder { path, _lock: lock })
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.path)
    }

    pub fn saved(&self, job: &str, round: u32, fingerprint: u128) -> SavedRound<'_> {
        let name = format!("{}-{round}", file_name(job));
        let output = self.path.join(format!("{name}.{fingerprint:032x}"));
        SavedRound { folder: &self.path, name, output }
    }

    pub fn remove(self) -> Result<()> {
        Ok(fs::remove_dir_all(&self.path)?)
    }
}

/// The place of one round of one job, with one fingerprint.
pub struct SavedRound<'a> {
    folder: &'a Path,
    /// What the entries of this round are called, up to their fingerprint.
    name: String,
    output: PathBuf,
}

impl SavedRound<'_> {
    pub fn output(&self) -> &Path {
        &self.output
    }

    /// The job's counters, if an earlier run finished it and its output has not been touched since.
    pub fn counters_if_done(&self) -> Option<Counters> {
        let note = fs::read_to_string(self.note()).ok()?;
        let (stamp, lines) = note.split_once('\n')?;
        if stamp != stamp_of(&self.output).ok()? {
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
        note.persist(self.note())?;
        Ok(())
    }

    fn note(&self) -> PathBuf {
        self.output.with_added_extension("done")
    }
}

/// A hash of a job's output that changes if a part is lost or edited.
pub fn stamp_of(output: &Path) -> Result<String> {
    let mut hasher = Xxh3Default::new();
    for file in host::list_files(output, &|_| Ok(()))? {
        (&file.path, file.len, file.path.metadata()?.modified()?).hash(&mut hasher);
    }
    Ok(format!("{:x}", hasher.digest128()))
}
