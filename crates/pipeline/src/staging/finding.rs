//! Finds the files of one INPUT: a file, a folder with its subfolders, a glob, a URI, or `-`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use host::glob::{self, Dialect};
use job::{InputFile, Storage, paths};

use super::text::STDIN;

#[derive(Default)]
pub struct Found {
    pub files: Vec<InputFile>,
    /// The files that Hadoop skips, such as `_columns`. They are listed only on a cluster, where
    /// looking for one later would take another call.
    pub hidden: Vec<PathBuf>,
}

pub fn find(input: &Path, storage: Option<&dyn Storage>) -> Result<Found> {
    match paths::remote(input) {
        Some(uri) => find_remote(uri, storage),
        None => {
            let files = find_local(paths::without_file_scheme(input)?)?;
            Ok(Found { files, hidden: Vec::new() })
        }
    }
}

fn find_remote(uri: &str, storage: Option<&dyn Storage>) -> Result<Found> {
    let storage = storage.with_context(|| format!("the input {uri} needs --engine hadoop"))?;
    let listed = storage.list(uri)?.with_context(|| format!("the input {uri} does not exist"))?;
    // The folders above the one that the user named may have hidden names.
    let folders_above = Path::new(uri).components().count() - 1;
    let mut found = Found::default();
    for file in listed {
        if file.path.iter().skip(folders_above).any(|name| paths::is_hidden(name.as_ref())) {
            found.hidden.push(file.path);
        } else {
            found.files.push(file);
        }
    }
    Ok(found)
}

fn find_local(input: &Path) -> Result<Vec<InputFile>> {
    if input == STDIN {
        return Ok(vec![InputFile { is_regular: false, ..InputFile::new(input.to_owned(), 0) }]);
    }
    let mut files = Vec::new();
    for path in matches(input)? {
        files.extend(host::list_files(&path, &|_| Ok(()))?);
    }
    // `**` may match both a folder and what is in it.
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.path.clone()));
    Ok(files)
}

/// A path that exists is never taken for a glob.
fn matches(input: &Path) -> Result<Vec<PathBuf>> {
    match input.to_str() {
        Some(pattern) if input.symlink_metadata().is_err() => {
            let matches = glob::matches(pattern, Dialect::Shell)?;
            let is_glob = pattern.contains(['*', '?', '[', '{']);
            if matches.is_empty() && is_glob {
                bail!("the input {pattern} matches no file");
            }
            if matches.is_empty() {
                match near_miss(input) {
                    Some(near) => bail!(
                        "the input `{pattern}` does not exist; did you mean `{}`?",
                        near.display()
                    ),
                    None => bail!("the input {pattern} does not exist"),
                }
            }
            Ok(matches)
        }
        _ => Ok(vec![input.to_owned()]),
    }
}

/// The file beside this missing one whose name is one slip of the hand away, if just one is.
fn near_miss(missing: &Path) -> Option<PathBuf> {
    let wrong = missing.file_name()?.to_str()?;
    let entries = fs::read_dir(missing.with_file_name(".")).ok()?;
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    // Another digit makes another day's file, which is no correction.
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    let is_near =
        |name: &String| strsim::osa_distance(wrong, name) == 1 && digits(name) == digits(wrong);
    let [near] = &names.filter(is_near).collect::<Vec<_>>()[..] else { return None };
    Some(missing.with_file_name(near))
}
