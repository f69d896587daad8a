//! The one glob matcher, for a job's inputs and a pipeline's.
//!
//! Braces are expanded first. Each glob is then followed one component at a time, from the set of
//! paths that the components before it matched.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glob::Pattern;
use job::paths::{expand_braces, is_hidden};
use protocol::text::excerpt;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `**` is the same as `*`. A path is skipped if its last name is hidden.
    Hadoop,
    /// `**` is any number of folders. No wildcard matches a hidden name.
    Shell,
}

/// The existing paths that a glob names, in name order. Both dialects know `*`, `?`, `[a-z]`,
/// `[!a]`, `{a,b}` and the backslash.
pub fn matches(glob: &str, dialect: Dialect) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for alternative in expand_braces(glob)? {
        let root = if alternative.starts_with('/') { "/" } else { "" };
        let mut paths = vec![PathBuf::from(root)];
        for text in alternative.split('/').filter(|text| !text.is_empty()) {
            let component = Component::parse(text, dialect)
                .with_context(|| format!("{} is not a valid glob", excerpt(glob)))?;
            paths = component.follow(paths, dialect)?;
        }
        if dialect == Dialect::Hadoop {
            paths.retain(|path| !is_hidden(path));
        }
        found.extend(paths.into_iter().filter(|path| path.exists()));
    }
    Ok(found)
}

/// The names in `folder`, hidden ones too, that match a glob with no slash and no braces. One that
/// has no wildcard is returned whether it exists or not.
pub fn names_in(folder: &Path, glob: &str) -> Result<Vec<OsString>> {
    let component = Component::parse(glob, Dialect::Hadoop)
        .with_context(|| format!("{} is not a valid glob", excerpt(glob)))?;
    let paths = component.follow(vec![folder.to_owned()], Dialect::Hadoop)?;
    Ok(paths.iter().filter_map(|path| path.file_name()).map(OsString::from).collect())
}

/// All that a folder holds, in name order.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || -> io::Result<Vec<PathBuf>> {
        let entries = fs::read_dir(openable(folder))?;
        entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    };
    let mut paths = list().with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// A relative glob starts from the empty path, which the system does not take for `.`.
fn openable(folder: &Path) -> PathBuf {
    Path::new(".").join(folder)
}

fn only_folders(paths: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().filter(|path| openable(path).is_dir())
}

/// What stands between two slashes of a glob.
enum Component {
    /// It has no wildcard, so the folder need not be listed.
    Name(String),
    Pattern(Pattern),
    /// The `**` of a shell.
    AnyFolders,
}

impl Component {
    /// The glob crate has no backslash, no `[^a]` and a special `**`, so a pattern is rewritten.
    fn parse(text: &str, dialect: Dialect) -> Result<Component> {
        if text == "**" && dialect == Dialect::Shell {
            return Ok(Component::AnyFolders);
        }
        let mut name = String::new();
        let mut pattern = String::new();
        let mut has_wildcard = false;
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            has_wildcard |= matches!(c, '*' | '?' | '[');
            match c {
                '\\' => {
                    let escaped = chars.next().unwrap_or('\\');
                    name.push(escaped);
                    pattern += &Pattern::escape(&escaped.to_string());
                }
                '*' if pattern.ends_with('*') => {}
                '[' if chars.peek() == Some(&'^') => {
                    chars.next();
                    pattern += "[!";
                }
                _ => {
                    name.push(c);
                    pattern.push(c);
                }
            }
        }
        if has_wildcard {
            Ok(Component::Pattern(Pattern::new(&pattern)?))
        } else {
            Ok(Component::Name(name))
        }
    }

    /// The paths that this component leads to from `paths`.
    fn follow(&self, paths: Vec<PathBuf>, dialect: Dialect) -> Result<Vec<PathBuf>> {
        match self {
            Component::Name(name) => Ok(paths.iter().map(|path| path.join(name)).collect()),
            Component::Pattern(pattern) => matching_children(paths, pattern, dialect),
            Component::AnyFolders => with_subfolders(paths),
        }
    }
}

fn matching_children(
    paths: Vec<PathBuf>,
    pattern: &Pattern,
    dialect: Dialect,
) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in only_folders(paths) {
        for child in children(&folder)? {
            let name = child.file_name().unwrap_or_default().to_string_lossy();
            let is_skipped = dialect == Dialect::Shell && is_hidden(&child);
            if !is_skipped && pattern.matches(&name) {
                found.push(child);
            }
        }
    }
    Ok(found)
}

/// The folders among `paths`, each followed by those below it. As in a shell, a link to a folder
/// is not followed.
fn with_subfolders(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in only_folders(paths) {
        let mut inner = children(&folder)?;
        inner.retain(|path| !is_hidden(path) && !path.is_symlink());
        found.push(folder);
        found.extend(with_subfolders(inner)?);
    }
    Ok(found)
}
