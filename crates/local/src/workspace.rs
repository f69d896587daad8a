//! A job's temporary folder: the files that it ships, and a folder for each task.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::programs;
use host::{TempFolder, glob};
use job::{Command, Job, Shipped, paths};
use protocol::capabilities::Capability;

use crate::engine::LocalEngine;
use crate::process::Program;

pub struct Workspace {
    folder: TempFolder,
    /// The run's folder, which holds this one.
    pub scratch: PathBuf,
    /// Copies of the shipped files, so that no task can change the user's own.
    shipped: PathBuf,
    /// What that folder holds.
    items: Vec<PathBuf>,
    /// The tasks' `PATH`.
    pub search_path: OsString,
}

impl Workspace {
    pub fn new(engine: &LocalEngine, job: &Job) -> Result<Workspace> {
        let folder = TempFolder::new(&engine.scratch, "job-")?;
        let shipped = folder.path().join("shipped");
        fs::create_dir(&shipped)?;
        let ship = |Shipped { source, link }: &Shipped,
                    place: &dyn Fn(&Path, &Path) -> Result<()>| {
            let copy = shipped.join(link);
            fs::create_dir_all(copy.parent().unwrap_or(&shipped))?;
            place(Path::new(paths::local(source)?), &copy)
                .with_context(|| format!("cannot ship {source}"))
        };
        job.files.iter().try_for_each(|file| {
            ship(file, &|source, copy| copy_all(source, copy, source.starts_with(&engine.scratch)))
        })?;
        job.archives.iter().try_for_each(|file| ship(file, &host::archive::unpack))?;
        seal(&shipped)?;
        let search_path = programs::search_path(engine.tools.as_deref())?;
        Ok(Workspace {
            items: glob::children(&shipped)?,
            folder,
            scratch: engine.scratch.clone(),
            shipped,
            search_path,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Makes `folder`, with a link to each shipped item.
    pub fn furnish(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(folder)?;
        self.items
            .iter()
            .try_for_each(|item| symlink(item, folder.join(item.file_name().unwrap_or_default())))
    }

    /// Moves them, under this name, into a new folder that outlives the run.
    pub fn leave_shipped_files(&self, name: &str) -> io::Result<PathBuf> {
        let beside = self.scratch.parent().unwrap_or(&self.scratch);
        let folder = host::create_private(beside, "tabmill-replay-", "")?;
        fs::rename(&self.shipped, folder.join(name)).map(|()| folder)
    }

    /// What the executable that `command` ends up running declares for its role. `None` if it has
    /// no declaration. `job_env` holds the variables that the job sets.
    pub fn declared(
        &self,
        command: &Command,
        job_env: &[(String, String)],
    ) -> Option<BTreeSet<Capability>> {
        let words = command.words();
        let mut program = self.program(command).ok()?.path;
        let mut arguments = &words[1..];
        // A pipeline passes awkward values of variables through `env`.
        if program.is_absolute() && command.program() == "env" {
            let count = arguments
                .iter()
                .take_while(|word| word.contains('=') && !word.starts_with('-'))
                .count();
            let (assignments, rest) = arguments.split_at(count);
            let sets_path = assignments.iter().any(|word| word.starts_with("PATH="))
                || job_env.iter().any(|(name, _)| name == "PATH");
            if sets_path {
                return None;
            }
            let name;
            (name, arguments) = rest.split_first()?;
            program = if name.contains('/') {
                name.into()
            } else {
                programs::find_executable(name, &self.search_path)?
            };
        }
        Some(host::elf::declaration(&self.shipped.join(program))?.capabilities(arguments))
    }

    pub fn program(&self, command: &Command) -> Result<Program> {
        Program::find(command, &self.shipped, &self.search_path)
    }
}

/// What `is_ours`, as an earlier job's output is, needs only a link.
fn copy_all(source: &Path, copy: &Path, is_ours: bool) -> Result<()> {
    if !source.is_dir() {
        if !is_ours || source.is_symlink() || fs::hard_link(source, copy).is_err() {
            fs::copy(source, copy)?;
        }
        return Ok(());
    }
    // Shipping the temporary folder's parent would otherwise copy the copy.
    anyhow::ensure!(
        !copy.starts_with(source.canonicalize()?),
        "it holds the temporary folder; name another with --tmp"
    );
    fs::create_dir(copy)?;
    glob::children(source)?.iter().try_for_each(|child| {
        copy_all(child, &copy.join(child.file_name().unwrap_or_default()), is_ours)
    })
}

/// Makes every file read-only and executable, as on a cluster. Links are not followed.
fn seal(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() => seal(&entry.path())?,
            kind if kind.is_file() => {
                fs::set_permissions(entry.path(), Permissions::from_mode(0o555))?
            }
            _ => {}
        }
    }
    Ok(())
}
