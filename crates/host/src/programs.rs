//! Finds programs on this machine.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// A `PATH` for commands that run in another folder: `tools`, then ours with its entries absolute.
pub fn search_path(tools: Option<&Path>) -> Result<OsString> {
    let ours = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let ours = env::split_paths(&ours).filter_map(|path| std::path::absolute(path).ok());
    Ok(env::join_paths(tools.map(Path::to_owned).into_iter().chain(ours))?)
}

/// The executable that `PATH` has under this name, or the one at this absolute path.
pub fn find_executable(program: &str, search_path: &OsStr) -> Option<PathBuf> {
    let is_runnable = |found: Metadata| found.is_file() && found.permissions().mode() & 0o111 != 0;
    let mut candidates = env::split_paths(search_path).map(|folder| folder.join(program));
    candidates.find(|path| path.metadata().is_ok_and(is_runnable))
}
