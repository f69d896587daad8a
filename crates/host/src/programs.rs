//! Finds programs on this machine: on `PATH`, and among the tools beside `tabmill`.
//!
//! A tool is an executable in the folder of `tabmill` that declares its capabilities, as every
//! built-in one does. The declaration tells it from the other programs of a shared folder.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use job::paths;

use crate::elf;

/// The `PATH` of a process that has none.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

/// The `PATH` of this process.
pub fn own_search_path() -> OsString {
    env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into())
}

/// A `PATH` for commands that run in another folder. It starts with `tools`, and goes on with the
/// entries of our own `PATH`, made absolute.
pub fn search_path(tools: Option<&Path>) -> Result<OsString> {
    search_path_from(tools, env::var_os("PATH"))
}

/// The same for commands that inherit another `PATH` than ours, or none.
pub fn search_path_from(tools: Option<&Path>, inherited: Option<OsString>) -> Result<OsString> {
    let mut folders = Vec::new();
    if let Some(tools) = tools {
        folders.push(tools.to_owned());
    }
    let inherited = inherited.unwrap_or_else(|| DEFAULT_PATH.into());
    folders.extend(env::split_paths(&inherited).filter_map(|path| std::path::absolute(path).ok()));
    Ok(env::join_paths(folders)?)
}

/// The executable that `search_path` has under this name, or the one at this absolute path.
pub fn find_executable(program: &str, search_path: &OsStr) -> Option<PathBuf> {
    let mut candidates = env::split_paths(search_path).map(|folder| folder.join(program));
    candidates.find(|path| is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// Whether `folder` has a tool of this name. A path is no name.
pub fn is_tool(folder: &Path, name: &str) -> bool {
    paths::is_plain(name) && elf::declaration(&folder.join(name)).is_some()
}

/// The names of all tools in `folder`, in order. This opens each of its files.
pub(crate) fn tools_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut tools: Vec<_> = names.filter(|name| is_tool(folder, name)).collect();
    tools.sort();
    tools
}

/// Whether the program of this name is a tool beside the running executable.
pub fn is_built_in(program: &str) -> bool {
    let Ok(executable) = env::current_exe() else { return false };
    executable.parent().is_some_and(|folder| is_tool(folder, program))
}
