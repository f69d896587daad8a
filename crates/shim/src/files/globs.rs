//! Expands a glob, one name at a time, so that it is stopped wherever a plain path would be.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::glob;
use job::paths;

use super::entry::{Entry, NoMatch};
use super::file_systems::FileSystems;
use super::location::{Location, System};

impl FileSystems {
    /// The entries that a glob matches, in the order of their paths. A text without wildcards gives
    /// its one entry, even if nothing is there. An inner error is about one of the matches.
    pub fn expand(&self, text: &str) -> Result<Vec<Result<Entry>>> {
        let location = Location::parse(text)?;
        // If it were dropped, `out/\` would name `out` itself.
        let final_backslashes = text.len() - text.trim_end_matches('\\').len();
        ensure!(final_backslashes.is_multiple_of(2), "`{text}': A backslash ends the pattern");
        let system = location.system.unwrap_or(self.default_system());
        let working_folder = self.working_folder(system, location)?;
        let spell = |path: &Path| location.spell_alike(path, working_folder.as_ref());
        if !paths::has_wildcard(location.path) {
            let mut entry = self.find(&paths::from_literal(text))?;
            if entry.exists() {
                entry.shown = spell(&entry.path);
            }
            return Ok(vec![Ok(entry)]);
        }
        let pattern = location.names(&paths::literal(&working_folder))?.join("/");
        let found = self.matches(system, &pattern).with_context(|| format!("`{text}'"))?;
        let mut entries: Vec<_> =
            found.iter().map(|path| self.look_up(system, path.clone(), spell(path))).collect();
        let is_there = |entry: &Entry| entry.exists() && !entry.is_implied;
        entries.retain(|entry| entry.as_ref().map_or(true, is_there));
        ensure!(!entries.is_empty(), NoMatch(text.to_owned()));
        Ok(entries)
    }

    /// The absolute paths to which `pattern` leads, in order. It starts at `/`, but without that slash.
    fn matches(&self, system: System, pattern: &str) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for alternative in paths::expand_braces(pattern)? {
            // Braces and backslashes can spell names that no folder holds. With an empty variable,
            // `out/{a,}` would otherwise match `out` itself.
            let is_no_name = |name| matches!(&*paths::from_literal(name), "" | "." | "..");
            if alternative.split('/').any(is_no_name) {
                continue;
            }
            let mut reached = vec![PathBuf::from("/")];
            for name in alternative.split('/') {
                reached = self.step_down(system, reached, name)?;
            }
            found.extend(reached);
        }
        found.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        found.dedup();
        Ok(found)
    }

    /// The paths that one name of a glob leads to. A path that cannot be looked up, such as a link,
    /// is not entered. It stays among the results, so that its error is reported.
    fn step_down(&self, system: System, from: Vec<PathBuf>, name: &str) -> Result<Vec<PathBuf>> {
        let mut reached = Vec::new();
        for path in from {
            match self.look_up(system, path.clone(), String::new()) {
                Ok(entry) if entry.is_folder() => {
                    let mut names = glob::names_in(&entry.real, name)?;
                    names.retain(|name| !host::leftovers::is_temporary(name));
                    reached.extend(names.iter().map(|name| path.join(name)));
                }
                Ok(_) => {}
                Err(_) => reached.push(path),
            }
        }
        Ok(reached)
    }
}
