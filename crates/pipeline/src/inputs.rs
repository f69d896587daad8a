//! From what a user names as input to files that an engine can read.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use host::codec::COMPRESSION_RATIO;
use host::glob::{self, Dialect};
use host::list_files;
use indexmap::IndexMap;
use job::{InputFile, Storage, paths};
use protocol::compression::Compression;
use protocol::text::push_escaped;

use crate::lower::Item;
use crate::staging::{self, STDIN};

/// The files of all of a run's INPUTs.
#[derive(Default)]
pub struct Inputs {
    found: IndexMap<PathBuf, Vec<Found>>,
    /// Each file once, under its absolute path, however many INPUTs hold it.
    files: IndexMap<PathBuf, InputFile>,
    /// The files that a listing on a cluster showed and Hadoop skips.
    hidden: HashSet<PathBuf>,
    /// For each of `files`, the URI under which tasks see it.
    pub locations: Vec<String>,
}

pub struct Found {
    /// Starts as the user typed it.
    pub name: PathBuf,
    index: usize,
}

impl Inputs {
    /// Adds an INPUT: a file, a folder with its subfolders, a glob, a URI, or `-`.
    pub fn add(&mut self, input: &Path, storage: Option<&dyn Storage>) -> Result<()> {
        if self.found.contains_key(input) {
            return Ok(());
        }
        let files = match paths::remote(input) {
            Some(uri) => self.find_remote(uri, storage)?,
            None => find_local(paths::without_file_scheme(input)?)?,
        };
        let mut found = Vec::new();
        for file in files {
            let (name, key) = (file.path.clone(), std::path::absolute(&file.path)?);
            found.push(Found { name, index: self.files.insert_full(key, file).0 });
        }
        self.found.insert(input.to_owned(), found);
        Ok(())
    }

    fn find_remote(&mut self, uri: &str, storage: Option<&dyn Storage>) -> Result<Vec<InputFile>> {
        let storage = storage.with_context(|| format!("the input {uri} needs --engine hadoop"))?;
        let mut files =
            storage.list(uri)?.with_context(|| format!("the input {uri} does not exist"))?;
        let above = Path::new(uri).components().count() - 1;
        let is_hidden = |file: &mut InputFile| {
            file.path.iter().skip(above).any(|name| paths::is_hidden(name.as_ref()))
        };
        self.hidden.extend(files.extract_if(.., is_hidden).map(|file| file.path));
        Ok(files)
    }

    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        self.files.values()
    }

    pub fn without_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.found.iter().filter(|(_, found)| found.is_empty()).map(|(input, _)| input)
    }

    /// The files of these INPUTs, as they are to be read.
    pub fn of<'a>(
        &'a self,
        inputs: &'a [PathBuf],
    ) -> impl Iterator<Item = (&'a Found, &'a InputFile)> {
        let found = inputs.iter().filter_map(|input| self.found.get(input)).flatten();
        found.map(|found| (found, &self.files[found.index]))
    }

    /// The file of this name in the same folder, if there is one.
    pub fn beside(&self, found: &Found, name: &OsStr) -> Option<InputFile> {
        let path = found.name.with_file_name(name);
        (self.hidden.contains(&path) || path.is_file()).then_some(InputFile::new(path, 0))
    }

    /// Replaces the files that no engine can read in place by copies, and returns their names.
    pub fn stage(&mut self, storage: Option<&dyn Storage>, scratch: &Path) -> Result<Vec<PathBuf>> {
        let (mut staged, mut seen) = (Vec::new(), HashSet::new());
        for found in self.found.values() {
            let earlier = staged.len();
            for (place, Found { name, index }) in found.iter().enumerate() {
                let file = &mut self.files[*index];
                // A look at a cluster's file takes a second, so an INPUT's first speaks for all.
                let is_trusted = file.uri().is_some() && place > 0 && staged.len() == earlier;
                if !is_trusted && seen.insert(*index) {
                    let copy = staging::stage(file, storage, scratch)?;
                    staged.extend((copy.path != file.path).then(|| name.clone()));
                    *file = copy;
                }
            }
        }
        if self.found.values().any(Vec::is_empty) {
            // Hadoop needs an input, and a mapper that runs can speak for an empty table.
            let path = scratch.join("empty");
            File::create(&path)?;
            self.files.insert(path.clone(), InputFile::new(path, 0));
        }
        Ok(staged)
    }

    /// Has an error name the user's file, where a task knew only its copy.
    pub fn name_originals(&self, error: Error) -> Error {
        let (before, mut after) = (job::message(&error), job::message(&error));
        for Found { name, index } in self.found.values().flatten() {
            let copy = &self.files[*index].path;
            if copy != name {
                after = after
                    .replace(&*copy.to_string_lossy(), &staging::shown(name).to_string_lossy());
            }
        }
        if after == before { error } else { anyhow!(after) }
    }

    /// What a job with these items reads. A file that two of them hold is read once.
    pub fn for_job(&self, items: &[Item]) -> Vec<String> {
        let (mut inputs, mut earlier) = (Vec::new(), HashSet::new());
        for item in items {
            match item {
                Item::Output(output) => inputs.push(paths::literal(&output.source)),
                Item::Paths(paths) => {
                    let indexes = self.of(paths).map(|(found, _)| found.index);
                    let new: Vec<_> = indexes.filter(|index| !earlier.contains(index)).collect();
                    inputs.extend(new.iter().map(|&index| paths::literal(&self.locations[index])));
                    earlier.extend(new);
                }
            }
        }
        if inputs.is_empty() && self.found.values().any(Vec::is_empty) {
            inputs.extend(self.locations.last().map(|empty| paths::literal(empty)));
        }
        inputs
    }

    /// Sorted lines of `URI<TAB>name`, by which a task learns what the user calls its file.
    pub fn names(&self, inputs: &[PathBuf]) -> Vec<Vec<u8>> {
        let line = |(found, _): (&Found, _)| {
            let inside = match inputs {
                [folder] => found.name.strip_prefix(folder).ok().filter(|rest| *rest != ""),
                _ => None,
            };
            let mut line = Vec::new();
            push_escaped(
                &mut line,
                protocol::text::full_uri(&self.locations[found.index]).as_bytes(),
            );
            line.push(b'\t');
            push_escaped(&mut line, inside.unwrap_or(&found.name).as_os_str().as_encoded_bytes());
            line
        };
        let mut lines: Vec<_> = self.of(inputs).map(line).collect();
        lines.sort();
        lines
    }
}

pub fn text_bytes(file: &InputFile) -> u64 {
    file.len * if Compression::in_hadoop(&file.path).is_some() { COMPRESSION_RATIO } else { 1 }
}

fn find_local(input: &Path) -> Result<Vec<InputFile>> {
    if input == STDIN {
        return Ok(vec![InputFile {
            path: input.to_owned(),
            len: 0,
            is_regular: false,
            inode: None,
        }]);
    }
    let matches = match input.to_str() {
        Some(pattern) if input.symlink_metadata().is_err() => {
            let matches = glob::matches(pattern, Dialect::Shell)?;
            let is_glob = pattern.contains(['*', '?', '[', '{']);
            let problem = if is_glob { "matches no file" } else { "does not exist" };
            ensure!(!matches.is_empty(), "the input {pattern} {problem}");
            matches
        }
        _ => vec![input.to_owned()],
    };
    let listed = matches.iter().map(|path| list_files(path, &|_| Ok(())));
    let (mut files, mut seen) = (listed.collect::<Result<Vec<_>>>()?.concat(), HashSet::new());
    // `**` may match both a folder and what is in it.
    files.retain(|file| seen.insert(file.path.clone()));
    Ok(files)
}
