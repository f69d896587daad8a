//! The one glob matcher, for a job's inputs and a pipeline's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glob::Pattern;
use protocol::text::excerpt;

use job::paths::{expand_braces, is_hidden};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `**` is `*`, and only the last name of a path is skipped for being hidden.
    Hadoop,
    /// `**` is any number of folders, and no wildcard matches a hidden name.
    Shell,
}

/// What exists of all that a glob names, in name order. Both dialects know `*`, `?`, `[a-z]`,
/// `[!a]`, `{a,b}` and the backslash.
pub fn matches(glob: &str, dialect: Dialect) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for alternative in expand_braces(glob)? {
        let mut paths = vec![PathBuf::from(if alternative.starts_with('/') { "/" } else { "" })];
        for component in alternative.split('/').filter(|component| !component.is_empty()) {
            if component == "**" && dialect == Dialect::Shell {
                paths = with_subfolders(paths)?;
                continue;
            }
            let component = Component::parse(component)
                .with_context(|| format!("{} is not a valid glob", excerpt(glob)))?;
            paths = component.within(paths)?;
            paths.retain(|path| {
                !(dialect == Dialect::Shell
                    && matches!(component, Component::Pattern(_))
                    && is_hidden(path))
            });
        }
        found.extend(
            paths
                .into_iter()
                .filter(|path| path.exists() && !(dialect == Dialect::Hadoop && is_hidden(path))),
        );
    }
    Ok(found)
}

/// As in a shell, links to folders are not followed.
fn with_subfolders(folders: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in folders.into_iter().filter(|folder| Path::new(".").join(folder).is_dir()) {
        let mut inner = children(&folder)?;
        inner.retain(|path| !is_hidden(path) && !path.is_symlink());
        found.push(folder);
        found.extend(with_subfolders(inner)?);
    }
    Ok(found)
}

/// All that a folder holds, in name order.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || {
        let entries = fs::read_dir(Path::new(".").join(folder))?;
        entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect::<io::Result<Vec<_>>>()
    };
    let mut paths = list().with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

enum Component {
    Name(String),
    Pattern(Pattern),
}

impl Component {
    /// Rewrites the component for the glob crate, which has no backslash and a special `**`.
    fn parse(component: &str) -> Result<Component> {
        let (mut name, mut pattern, mut is_pattern) = (String::new(), String::new(), false);
        let mut chars = component.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => {
                    let escaped = chars.next().unwrap_or(c);
                    name.push(escaped);
                    pattern += &Pattern::escape(escaped.encode_utf8(&mut [0; 4]));
                }
                '*' if pattern.ends_with('*') => {}
                '[' if chars.next_if_eq(&'^').is_some() => {
                    (pattern, is_pattern) = (pattern + "[!", true)
                }
                _ => {
                    is_pattern |= matches!(c, '*' | '?' | '[');
                    name.push(c);
                    pattern.push(c);
                }
            }
        }
        Ok(if is_pattern {
            Component::Pattern(Pattern::new(&pattern)?)
        } else {
            Component::Name(name)
        })
    }

    fn within(&self, folders: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let pattern = match self {
            Component::Name(name) => {
                return Ok(folders.iter().map(|folder| folder.join(name)).collect());
            }
            Component::Pattern(pattern) => pattern,
        };
        let mut found = Vec::new();
        for folder in folders.iter().filter(|folder| Path::new(".").join(folder).is_dir()) {
            found.extend(children(folder)?.into_iter().filter(|path| {
                path.file_name().is_some_and(|name| pattern.matches(&name.to_string_lossy()))
            }));
        }
        Ok(found)
    }
}
