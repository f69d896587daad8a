//! The folder in which `--resume` keeps finished jobs. It holds two entries for each:
//!
//! ```text
//! NAME-ROUND.FINGERPRINT        the job's output
//! NAME-ROUND.FINGERPRINT.done   a note of that output, and of the job's counters
//! ```
//!
//! On a cluster the outputs lie in [a folder there](super::resume_cluster), and only the notes here.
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
use job::{Counters, paths, shell_word};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::resume_cluster::ClusterFolder;
use crate::language::file_name;
use crate::plan::Request;

/// The permission bits of the group and of others.
const NOT_OWNER: u32 = 0o077;

/// Starts the name of each such folder.
pub const PREFIX: &str = "tabmill-resume-";
/// The file that tells a user which command the folder belongs to.
pub const COMMAND_FILE: &str = "_command";

pub struct ResumeFolder<'a> {
    path: PathBuf,
    pub cluster: Option<ClusterFolder<'a>>,
    /// Keeps a second run of the same command out.
    _lock: File,
}

impl<'a> ResumeFolder<'a> {
    /// Opens or makes the folder for this user's runs of this pipeline, from this working folder
    /// and with this output. It lies beside the scratch folder.
    pub fn open(request: &Request<'a>) -> Result<ResumeFolder<'a>> {
        let user = rustix::process::geteuid().as_raw();
        let mut hasher = Xxh3Default::new();
        user.hash(&mut hasher);
        std::env::current_dir()?.hash(&mut hasher);
        request.program.name.hash(&mut hasher);
        request.options.output.hash(&mut hasher);
        let remote_parent = remote_parent(request)?;
        if request.storage.is_some() {
            remote_parent.hash(&mut hasher);
        }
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
        let open = |storage| ClusterFolder::open(storage, &path, remote_parent.as_deref());
        let cluster = request.storage.map(open).transpose()?;
        Ok(ResumeFolder { path, cluster, _lock: lock })
    }

    pub fn holds(&self, path: &Path) -> bool {
        let on_cluster = self.cluster.as_ref().is_some_and(|folder| path.starts_with(&folder.uri));
        on_cluster || path.starts_with(&self.path)
    }

    pub fn saved(&self, job: &str, round: u32, fingerprint: u128) -> SavedJob<'_> {
        let name = format!("{}-{round}", file_name(job));
        SavedJob { folder: self, entry: format!("{name}.{fingerprint:032x}"), name }
    }

    /// What was noted of a job's output when the job ended. The output itself may be gone.
    pub fn noted_identity_of(&self, output: &Path) -> Result<(String, String)> {
        let entry = output.file_name().unwrap_or_default().to_string_lossy();
        let note = self.read_note(&entry).context("the note of a finished job has vanished")?;
        Ok((note.output, note.stamp))
    }

    pub fn remove(self) -> Result<()> {
        if let Some(ClusterFolder { storage, uri, .. }) = &self.cluster {
            storage.removal(uri)();
        }
        Ok(fs::remove_dir_all(&self.path)?)
    }

    fn note_path(&self, entry: &str) -> PathBuf {
        self.path.join(format!("{entry}.done"))
    }

    fn read_note(&self, entry: &str) -> Option<Note> {
        serde_yaml::from_str(&fs::read_to_string(self.note_path(entry)).ok()?).ok()
    }

    /// A hash of a job's output that changes if a part is lost or edited. `None` if all is gone.
    fn stamp_of(&self, output: &str) -> Result<Option<String>> {
        let mut hasher = Xxh3Default::new();
        if let Some(cluster) = &self.cluster {
            let files = format!("{}/*", paths::literal(output));
            let Some(stamp) = cluster.storage.stamp(&[files])? else { return Ok(None) };
            stamp.hash(&mut hasher);
        } else if Path::new(output).exists() {
            for file in host::list_files(Path::new(output), &|_| Ok(()))? {
                (&file.path, file.len, file.path.metadata()?.modified()?).hash(&mut hasher);
            }
        } else {
            return Ok(None);
        }
        Ok(Some(format!("{:x}", hasher.digest128())))
    }
}

/// The folder on a cluster in which to keep outputs. It is that of the destination, if that is there,
/// since one rename commits the result. `None` if the tasks use this machine's files.
fn remote_parent(request: &Request) -> Result<Option<String>> {
    let Some(storage) = request.storage else { return Ok(None) };
    let destination = request.options.output.as_deref().and_then(paths::remote);
    let parent = match destination.and_then(|uri| uri.trim_end_matches('/').rsplit_once('/')) {
        Some((parent, _name)) => parent.to_owned(),
        None => storage.temporary_root()?,
    };
    Ok(paths::local(&parent).is_err().then_some(parent))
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

/// What a finished job leaves for a later run.
#[derive(Serialize, Deserialize)]
struct Note {
    /// A path or a URI.
    output: String,
    stamp: String,
    /// What a cluster's storage knows of the order of the parts.
    part_order: String,
    /// The name and the total of each counter that tasks have reported.
    counters: Vec<(String, i64)>,
}

/// A job that an earlier run has finished.
pub struct Kept {
    pub output: String,
    pub counters: Counters,
    /// Whether the output has been removed, as that of a loop's earlier round is.
    pub is_gone: bool,
}

/// The place of one round of one job, with one fingerprint.
pub struct SavedJob<'a> {
    folder: &'a ResumeFolder<'a>,
    /// What the entries of this round are called, up to their fingerprint.
    name: String,
    /// The same with the fingerprint.
    entry: String,
}

impl SavedJob<'_> {
    /// The job, if an earlier run finished it, and its output is either gone or as it was.
    pub fn kept(&self) -> Result<Option<Kept>> {
        let Some(note) = self.folder.read_note(&self.entry) else { return Ok(None) };
        let stamp = self.folder.stamp_of(&note.output)?;
        if stamp.as_ref().is_some_and(|stamp| *stamp != note.stamp) {
            return Ok(None);
        }
        if let Some(cluster) = &self.folder.cluster {
            cluster.storage.recall_part_order(&note.output, &note.part_order);
        }
        let mut counters = Counters::default();
        for (name, total) in &note.counters {
            counters.add("", name, *total);
        }
        Ok(Some(Kept { output: note.output, counters, is_gone: stamp.is_none() }))
    }

    /// Removes what earlier runs left here of this round, under any fingerprint. Returns the path or
    /// the URI for the job's output.
    pub fn clear(&self) -> Result<String> {
        for path in glob::children(&self.folder.path)? {
            if path.file_prefix() == Some(self.name.as_ref()) {
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
            }
        }
        Ok(match &self.folder.cluster {
            Some(ClusterFolder { uri, run, .. }) => format!("{uri}/{run}/{}", self.entry),
            None => paths::text(&self.folder.path.join(&self.entry))?.to_owned(),
        })
    }

    pub fn mark_done(&self, output: &str, counters: &Counters) -> Result<()> {
        let cluster = self.folder.cluster.as_ref();
        let note = Note {
            output: output.to_owned(),
            stamp: self
                .folder
                .stamp_of(output)?
                .with_context(|| format!("{output} has vanished"))?,
            part_order: cluster.map(|it| it.storage.part_order(output)).unwrap_or_default(),
            counters: counters.of_tasks().map(|(_, name, total)| (name.into(), total)).collect(),
        };
        let mut file = tempfile::NamedTempFile::new_in(&self.folder.path)?;
        file.write_all(serde_yaml::to_string(&note)?.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(self.folder.note_path(&self.entry))?;
        Ok(())
    }
}
