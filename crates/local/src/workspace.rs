//! A job's temporary folder: the files that it ships, and a folder for each task.

use std::env;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use job::{Command, Job, TempFolder, paths};
use protocol::text::excerpt;

use crate::engine::LocalEngine;

pub struct Workspace {
    folder: TempFolder,
    /// Copies of the shipped files, so that no task can change the user's own.
    shipped: PathBuf,
    links: Vec<String>,
    /// The tasks' `PATH`.
    pub search_path: OsString,
}

impl Workspace {
    pub fn new(engine: &LocalEngine, job: &Job) -> Result<Workspace> {
        let folder = TempFolder::new(&engine.scratch, "job-")?;
        let shipped = folder.path().join("shipped");
        fs::create_dir(&shipped)?;
        for file in &job.files {
            copy_as_executable(Path::new(&file.source), &shipped.join(&file.link))
                .with_context(|| format!("cannot ship {}", file.source))?;
        }
        let search_path = paths::search_path(engine.tools.as_deref())?;
        let links = job.files.iter().map(|file| file.link.clone()).collect();
        Ok(Workspace { folder, shipped, links, search_path })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Makes `folder`, with a link to each shipped file.
    pub fn furnish(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(folder)?;
        self.links.iter().try_for_each(|link| symlink(self.shipped.join(link), folder.join(link)))
    }

    /// Looks among the shipped files and then on `PATH`, as Hadoop does. A shipped program comes
    /// back relative to a task's folder.
    pub fn find_program(&self, command: &Command) -> Result<PathBuf> {
        let program = Path::new(command.program());
        if self.shipped.join(program).is_file() {
            return Ok(program.to_owned());
        }
        let is_runnable = |path: &PathBuf| {
            path.metadata()
                .is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
        };
        match env::split_paths(&self.search_path)
            .map(|folder| folder.join(program))
            .find(is_runnable)
        {
            Some(path) => Ok(path),
            None => bail!(
                "cannot run `{command}`: {} was not found among the shipped files or on PATH",
                excerpt(command.program())
            ),
        }
    }
}

/// Shipped files are read-only and executable, as they are on a cluster.
fn copy_as_executable(source: &Path, copy: &Path) -> io::Result<()> {
    if !source.is_dir() {
        fs::copy(source, copy)?;
        return fs::set_permissions(copy, Permissions::from_mode(0o555));
    }
    fs::create_dir(copy)?;
    for entry in fs::read_dir(source)? {
        let name = entry?.file_name();
        copy_as_executable(&source.join(&name), &copy.join(&name))?;
    }
    Ok(())
}
