//! A job's temporary folder: the files that it ships, and the programs that its commands name.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::{TempFolder, archive, elf, glob, programs};
use job::{Command, Job, Shipped, paths};
use protocol::capabilities::Capability;

use crate::names::shown;
use crate::program::Program;

pub struct Workspace {
    folder: TempFolder,
    /// The run's temporary folder, which holds this one.
    pub scratch: PathBuf,
    /// A folder with copies of the shipped files, so that no task can change the user's own.
    pub shipped: PathBuf,
    /// The files and folders directly in `shipped`.
    items: Vec<PathBuf>,
    /// The tasks' `PATH`.
    pub search_path: OsString,
}

/// An executable that carries a declaration, as one command runs it.
pub struct DeclaringProgram {
    path: PathBuf,
    /// What it declares for the command's role.
    pub capabilities: BTreeSet<Capability>,
}

impl DeclaringProgram {
    /// Whether it is installed with Tabmill, or is a shipped copy of one that is.
    pub fn is_built_in(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default();
        name.to_str().is_some_and(host::programs::is_built_in)
    }
}

impl Workspace {
    pub fn new(job: &Job, scratch: &Path, search_path: OsString) -> Result<Workspace> {
        let folder = TempFolder::new(scratch, "job-")?;
        let shipped = folder.path().join("shipped");
        fs::create_dir(&shipped)?;
        for file in &job.files {
            ship(file, &shipped, |source, copy| {
                copy_all(source, copy, source.starts_with(scratch))
            })?;
        }
        for file in &job.archives {
            ship(file, &shipped, archive::unpack)?;
        }
        seal(&shipped)?;
        Ok(Workspace {
            items: glob::children(&shipped)?,
            folder,
            scratch: scratch.to_owned(),
            shipped,
            search_path,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Makes `folder`, with a link to each shipped item.
    pub fn create_working_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(folder)?;
        for item in &self.items {
            symlink(item, folder.join(item.file_name().unwrap_or_default()))?;
        }
        Ok(())
    }

    /// After this, no task of the job can run.
    pub fn move_shipped_files(&self, to: &Path) -> io::Result<()> {
        fs::rename(&self.shipped, to)
    }

    pub fn program(&self, command: &Command) -> Result<Program> {
        Program::find(command, &self.shipped, &self.search_path)
    }

    /// The executable that `command` runs, if it carries a declaration. `job_env` holds the
    /// variables that the job sets.
    ///
    /// A shell or a script declares nothing, whatever it starts, since it may read or write too.
    /// `env NAME=VALUE` does neither, and a pipeline puts it before a command by itself.
    pub fn declaring_program(
        &self,
        command: &Command,
        job_env: &[(String, String)],
    ) -> Option<DeclaringProgram> {
        let mut words = command.words();
        let mut path = self.program(command).ok()?.path;
        let is_system_env = command.program() == "env" && path.is_absolute();
        if is_system_env {
            words = after_assignments(&words[1..], job_env)?;
            path = self.found_by_env(words.first()?)?;
        }
        let path = self.shipped.join(path);
        let capabilities = elf::declaration(&path)?.capabilities(&words[1..]);
        Some(DeclaringProgram { path, capabilities })
    }

    /// Unlike Hadoop, `env` does not look for a bare name among the shipped files.
    fn found_by_env(&self, name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            Some(name.into())
        } else {
            programs::find_executable(name, &self.search_path)
        }
    }
}

/// The command that `env` runs when it has these arguments. `None` if an option or another `PATH`
/// could make it run a program other than the one that we would find.
fn after_assignments<'a>(
    arguments: &'a [String],
    job_env: &[(String, String)],
) -> Option<&'a [String]> {
    if job_env.iter().any(|(name, _)| name == "PATH") {
        return None;
    }
    for (index, word) in arguments.iter().enumerate() {
        if word.starts_with('-') || word.starts_with("PATH=") {
            return None;
        }
        if !word.contains('=') {
            return Some(&arguments[index..]);
        }
    }
    None
}

/// Has `place` put the file's source under its link name in `folder`.
fn ship(file: &Shipped, folder: &Path, place: impl Fn(&Path, &Path) -> Result<()>) -> Result<()> {
    let copy = folder.join(&file.link);
    fs::create_dir_all(copy.parent().unwrap_or(folder))?;
    let source = Path::new(paths::local(&file.source)?);
    place(source, &copy).with_context(|| format!("cannot ship {}", shown(&file.source)))
}

/// Copies a file or a folder. A temporary file of ours, such as an earlier job's output, needs
/// only a hard link.
fn copy_all(source: &Path, copy: &Path, is_ours: bool) -> Result<()> {
    if !source.is_dir() {
        let is_linked = is_ours && !source.is_symlink() && fs::hard_link(source, copy).is_ok();
        if !is_linked {
            fs::copy(source, copy)?;
        }
        return Ok(());
    }
    // Shipping the temporary folder's parent would otherwise copy the copy.
    ensure!(
        !copy.starts_with(source.canonicalize()?),
        "it holds the temporary folder; name another with --tmp"
    );
    fs::create_dir(copy)?;
    for child in glob::children(source)? {
        copy_all(&child, &copy.join(child.file_name().unwrap_or_default()), is_ours)?;
    }
    Ok(())
}

/// Makes every file read-only and executable, as on a cluster. Links are not followed.
fn seal(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if kind.is_dir() {
            seal(&entry.path())?;
        } else if kind.is_file() {
            fs::set_permissions(entry.path(), Permissions::from_mode(0o555))?;
        }
    }
    Ok(())
}
