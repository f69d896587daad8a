//! What `tabmill shim` tells the stand-ins.
//!
//! The settings travel as variables of the environment. A copy lies in a file beside the stand-ins,
//! as lines of `NAME=VALUE`, for a call that has no such variables.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use job::paths;

const ROOT: &str = "TABMILL_SHIM_ROOT";
const CHECK: &str = "TABMILL_SHIM_CHECK";
/// It is set for the tasks of a check's trials.
pub const IN_TRIAL: &str = "TABMILL_SHIM_TRIAL";

/// The name of the file beside the stand-ins.
const FILE: &str = ".tabmill-shim";
const DEFAULT_ROOT: &str = "hdfs";

pub struct Settings {
    /// The folder that plays HDFS. It exists, and its path is absolute and has no link in it.
    pub root: PathBuf,
    /// Whether each job is also tried as by `tabmill check`.
    pub checks_jobs: bool,
}

impl Settings {
    /// Creates the root if it is missing.
    pub fn new(root: &Path, checks_jobs: bool) -> Result<Settings> {
        let unusable = || {
            format!("{} cannot play HDFS; give tabmill shim a folder with --root", root.display())
        };
        fs::create_dir_all(root).with_context(unusable)?;
        let root = root.canonicalize().with_context(unusable)?;
        ensure!(root.parent().is_some(), "/ cannot play HDFS, since no file would be outside it");
        ensure!(!paths::text(&root)?.contains('\n'), "the root's path cannot hold a line break");
        Ok(Settings { root, checks_jobs })
    }

    /// The settings of the stand-in that this process is.
    pub(crate) fn of_this_process() -> Result<Settings> {
        let saved = saved_text()?;
        let value = |name: &str| {
            let mut lines = saved.lines().filter_map(|line| line.split_once('='));
            let in_file = lines.find(|line| line.0 == name).map(|(_, value)| value.into());
            env::var_os(name).filter(|value| !value.is_empty()).or(in_file)
        };
        let root = value(ROOT).unwrap_or(DEFAULT_ROOT.into());
        Settings::new(root.as_ref(), value(CHECK).is_some_and(|value| value == "true"))
    }

    pub(crate) fn variables(&self) -> [(String, String); 2] {
        [
            (ROOT.to_owned(), self.root.display().to_string()),
            (CHECK.to_owned(), self.checks_jobs.to_string()),
        ]
    }

    /// Writes the file for the stand-ins in `folder`.
    pub(crate) fn save_in(&self, folder: &Path) -> io::Result<()> {
        let lines = self.variables().map(|(name, value)| format!("{name}={value}\n"));
        fs::write(folder.join(FILE), lines.concat())
    }
}

/// The text of the file beside this stand-in. It is empty for a link that the user made by hand.
fn saved_text() -> Result<String> {
    // Unlike `current_exe`, this is the path of the link that was run, and not of its target.
    let stand_in = OsStr::from_bytes(rustix::param::linux_execfn().to_bytes());
    let file = Path::new(stand_in).with_file_name(FILE);
    match fs::read_to_string(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        text => text.with_context(|| format!("cannot read {}", file.display())),
    }
}
