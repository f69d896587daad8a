//! Hadoop's syntax of a path: `[SCHEME:][//AUTHORITY]PATH`. Nothing here looks at a file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use job::paths;

use crate::mistake::Mistake;

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    /// The root.
    Hdfs,
    /// The real files of this machine.
    Local,
}

/// A path as it was typed.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub text: &'a str,
    /// The file system that its scheme names.
    pub system: Option<System>,
    /// A host and a port, or nothing.
    pub authority: &'a str,
    /// It is empty only after an authority.
    pub path: &'a str,
}

impl<'a> Location<'a> {
    pub fn parse(text: &'a str) -> Result<Location<'a>> {
        ensure!(!text.is_empty(), Mistake("Can not create a Path from an empty string".to_owned()));
        let scheme = paths::scheme(text);
        let rest = scheme.map_or(text, |scheme| &text[scheme.len() + 1..]);
        let (authority, path) = match rest.strip_prefix("//") {
            Some(after) if !after.is_empty() => {
                after.split_at(after.find('/').unwrap_or(after.len()))
            }
            _ => ("", rest),
        };
        ensure!(
            scheme.is_none() || rest.starts_with('/'),
            Mistake(format!("Relative path in absolute URI: {text}"))
        );
        let system = match scheme {
            // `/$EMPTY/x` must be neither `/x` nor the root of a host `x`.
            None if !authority.is_empty() => {
                bail!("`{text}': No FileSystem for a host with no scheme; is a variable empty?")
            }
            None => None,
            Some("hdfs") => Some(System::Hdfs),
            Some("file") if authority.is_empty() => Some(System::Local),
            Some("file") => bail!(Mistake(format!("Wrong FS: {text}, expected: file:///"))),
            Some(other) => bail!(
                "`{text}': No FileSystem for scheme \"{other}\"; Tabmill's shim has hdfs: and file:"
            ),
        };
        Ok(Location { text, system, authority, path })
    }

    /// The names from `/` down to this path, which if it is relative starts at `working_folder`.
    /// No name is empty, `.` or `..`.
    pub fn names(&self, working_folder: &'a str) -> Result<Vec<&'a str>> {
        let start = if self.path.starts_with('/') { "" } else { working_folder };
        let mut names = Vec::new();
        for name in start.split('/').chain(self.path.split('/')) {
            match name {
                "" | "." => {}
                ".." => ensure!(
                    names.pop().is_some(),
                    Mistake(format!("Pathname {} leads above the root", self.text))
                ),
                _ => names.push(name),
            }
        }
        Ok(names)
    }

    /// Writes an absolute path in the way that this one was typed: as a URI, absolute or relative.
    pub fn spell_alike(&self, path: &Path, working_folder: &Path) -> String {
        match self.system {
            Some(System::Hdfs) => format!("hdfs://{}{}", self.authority, path.display()),
            Some(System::Local) => format!("file://{}", path.display()),
            None if self.path.starts_with('/') => path.display().to_string(),
            None if path == working_folder => ".".to_owned(),
            None => relative(path, working_folder).display().to_string(),
        }
    }
}

/// The way from one absolute path to another.
fn relative(path: &Path, start: &Path) -> PathBuf {
    let shared = path.iter().zip(start).take_while(|(one, other)| one == other).count();
    let steps_up = start.iter().count() - shared;
    std::iter::repeat_n("..".as_ref(), steps_up).chain(path.iter().skip(shared)).collect()
}
