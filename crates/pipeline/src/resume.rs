//! The finished jobs that `--resume` keeps.
//!
//! ```text
//! NAME-ROUND.FINGERPRINT        a job's output
//! NAME-ROUND.FINGERPRINT.done   a stamp of that folder, and then a `total name` line per counter
//! ```
//!
//! Nothing here outlives a release: the fingerprint covers `tabmill` itself.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::programs;
use host::{glob, tools};
use job::{Counters, Job};
use xxhash_rust::xxh3::Xxh3Default;

pub struct Kept {
    pub folder: PathBuf,
    _lock: File,
}

impl Kept {
    /// The folder of the runs that `identity` describes. It lies beside `scratch`.
    pub fn open(scratch: &Path, identity: impl Hash) -> Result<Kept> {
        let (mut hasher, user) = (Xxh3Default::new(), rustix::process::geteuid().as_raw());
        (user, std::env::current_dir()?, identity).hash(&mut hasher);
        let folder = scratch.with_file_name(format!("tabmill-resume-{:016x}", hasher.finish()));
        let created = DirBuilder::new().mode(0o700).recursive(true).create(&folder);
        let found = created.and_then(|()| folder.symlink_metadata());
        let found = found.with_context(|| format!("cannot create {}", folder.display()))?;
        ensure!(
            found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0,
            "{} is not private to you; name another folder with --tmp",
            folder.display()
        );
        let lock = File::open(&folder)?;
        let is_taken = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        ensure!(!is_taken, "the same command is still running with --resume");
        Ok(Kept { folder, _lock: lock })
    }

    /// Where this job belongs, and its counters if it is there. Other versions of it are removed.
    pub fn find(&self, name: &str, fingerprint: u128) -> Result<(PathBuf, Option<Counters>)> {
        let output = self.folder.join(format!("{name}.{fingerprint:032x}"));
        let read = |text: String| {
            let (stamp, lines) = text.split_once('\n')?;
            let mut counters = Counters::default();
            for (total, name) in lines.lines().filter_map(|line| line.split_once(' ')) {
                counters.add("", name, total.parse().ok()?);
            }
            (stamp == stamp_of(&output).ok()?).then_some(counters)
        };
        let counters = fs::read_to_string(output.with_added_extension("done")).ok().and_then(read);
        for path in glob::children(&self.folder)?
            .iter()
            .filter(|path| counters.is_none() && path.file_prefix() == Some(name.as_ref()))
        {
            fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))?;
        }
        Ok((output, counters))
    }

    pub fn mark_done(&self, output: &Path, counters: &Counters) -> Result<()> {
        let lines = counters.of_tasks().map(|(_, name, total)| format!("{total} {name}\n"));
        let mut note = tempfile::NamedTempFile::new_in(&self.folder)?;
        std::io::Write::write_all(
            &mut note,
            (stamp_of(output)? + "\n" + &lines.collect::<String>()).as_bytes(),
        )?;
        note.as_file().sync_all()?;
        Ok(note.persist(output.with_added_extension("done")).map(drop)?)
    }
}

/// Changes if a part is lost or edited.
fn stamp_of(folder: &Path) -> Result<String> {
    let mut hasher = Xxh3Default::new();
    for file in host::list_files(folder, &|_| Ok(()))? {
        (&file.path, file.len, file.path.metadata()?.modified()?).hash(&mut hasher);
    }
    Ok(format!("{:x}", hasher.digest128()))
}

/// Everything that a job's output depends on.
pub struct Fingerprint<'a> {
    pub hasher: Xxh3Default,
    pub kept: &'a Kept,
    /// What lies in it is new in every run, so only its contents count.
    pub scratch: &'a Path,
}

impl Fingerprint<'_> {
    /// All but its inputs.
    pub fn add_job(&mut self, mut job: Job, tools: &Path) -> Result<()> {
        tools::ship(&mut job, tools)?;
        let search_path = programs::search_path(Some(tools))?;
        let words: Vec<_> = job.commands().flat_map(|command| command.words()).cloned().collect();
        let arguments =
            words.iter().map(|word| word.rsplit('=').next().unwrap_or(word)).map(PathBuf::from);
        let scripts =
            tools::scripts(&job).map(|(_, text)| String::from_utf8_lossy(&text).into_owned());
        let texts: Vec<_> = words.iter().cloned().chain(scripts).collect();
        // Any word of a command or a script may be a program that it runs.
        let names: BTreeSet<_> = texts
            .iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "|;&()<>'\"`".contains(c)))
            .collect();
        let programs =
            names.into_iter().filter_map(|name| programs::find_executable(name, &search_path));
        for path in arguments.filter(|path| path.is_absolute() && path.is_file()).chain(programs) {
            self.add_input(&path)?;
        }
        self.add_input(&std::env::current_exe()?)?;
        for file in job.files.iter_mut().chain(&mut job.archives) {
            self.add_shipped(Path::new(&std::mem::take(&mut file.source)))?;
        }
        format!("{job:?}").hash(&mut self.hasher);
        Ok(())
    }

    /// A large input is not read for this. Like make, we go by its size and times.
    pub fn add_input(&mut self, path: &Path) -> Result<()> {
        if path.starts_with(&self.kept.folder) {
            stamp_of(path)?.hash(&mut self.hasher);
        } else if path.starts_with(self.scratch) {
            self.add_shipped(path)?;
        } else {
            let file =
                path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
            (path, file.len(), file.ino(), file.modified()?, file.ctime(), file.ctime_nsec())
                .hash(&mut self.hasher);
        }
        Ok(())
    }

    fn add_shipped(&mut self, path: &Path) -> Result<()> {
        if path.starts_with(&self.kept.folder) {
            return self.add_input(path);
        }
        path.file_name().hash(&mut self.hasher);
        if path.is_dir() {
            return glob::children(path)?.iter().try_for_each(|child| self.add_shipped(child));
        }
        let copied =
            File::open(path).and_then(|mut file| std::io::copy(&mut file, &mut self.hasher));
        copied.with_context(|| format!("cannot read {}", path.display()))?.hash(&mut self.hasher);
        Ok(())
    }
}
