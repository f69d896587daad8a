//! The files of all the INPUTs of a call.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use host::codec::COMPRESSION_RATIO;
use indexmap::IndexMap;
use job::{InputFile, Storage};
use protocol::compression::Compression;

use super::arriving::{Arriving, MIN_START_BYTES};
use super::stager::{Obstacle, Staged, Stager};
use super::{finding, text};

#[derive(Default)]
pub struct Inputs {
    /// The files that each INPUT holds, by the INPUT as the user typed it.
    members: IndexMap<PathBuf, Vec<Member>>,
    /// Each file once, by its absolute path, however many INPUTs hold it. Staging replaces some
    /// of the files by links or copies, and leaves the keys as they are.
    files: IndexMap<PathBuf, InputFile>,
    /// The files that a listing on a cluster showed and that Hadoop skips.
    hidden: HashSet<PathBuf>,
    /// What staging has replaced, by its position among `files`.
    originals: HashMap<usize, Original>,
    /// The position among `files` of the empty file that stands in for an INPUT with no files.
    substitute: Option<usize>,
    arriving: Option<(usize, Arriving)>,
}

/// A file as a member of one INPUT.
pub struct Member {
    /// Its path, which starts as the user typed the INPUT.
    pub name: PathBuf,
    /// Its position among [`Inputs::files`].
    pub index: usize,
}

/// A user's file that staging has replaced by a link or a copy.
pub struct Original {
    pub file: InputFile,
    pub obstacle: Obstacle,
}

impl Inputs {
    pub fn add(&mut self, input: &Path, storage: Option<&dyn Storage>) -> Result<()> {
        if self.members.contains_key(input) {
            return Ok(());
        }
        let found = finding::find(input, storage)?;
        self.hidden.extend(found.hidden);
        let mut members = Vec::new();
        for file in found.files {
            let name = file.path.clone();
            let (index, _) = self.files.insert_full(std::path::absolute(&name)?, file);
            members.push(Member { name, index });
        }
        self.members.insert(input.to_owned(), members);
        Ok(())
    }

    /// Replaces the files that no engine can read as they are by links or copies. A second call
    /// finds nothing more to do.
    pub fn stage(&mut self, stager: &Stager) -> Result<()> {
        let to_copy = self.look_at_files(stager)?;
        if let [index] = to_copy[..] {
            let Original { file, obstacle } = &self.originals[&index];
            let staged = stager.copy_start(file, *obstacle, self.copy_limit(index, stager))?;
            self.replace(index, staged);
        } else {
            let originals: Vec<_> = to_copy.iter().map(|&index| &self.files[index]).collect();
            for (index, copy) in to_copy.into_iter().zip(stager.copy_all(&originals)?) {
                self.files[index] = copy;
            }
        }
        if self.members.values().any(Vec::is_empty) {
            // Hadoop needs an input, and a mapper that runs can speak for an empty table.
            let path = stager.scratch.join("empty");
            File::create(&path)?;
            let (index, _) = self.files.insert_full(path.clone(), InputFile::new(path, 0));
            self.substitute = Some(index);
        }
        Ok(())
    }

    /// Stages each file in turn, and returns the positions of those that are yet to be copied.
    fn look_at_files(&mut self, stager: &Stager) -> Result<Vec<usize>> {
        let mut seen: HashSet<usize> = self.originals.keys().copied().collect();
        let mut to_copy = Vec::new();
        let indexes_of =
            |members: &Vec<Member>| members.iter().map(|member| member.index).collect();
        let inputs: Vec<Vec<usize>> = self.members.values().map(indexes_of).collect();
        for indexes in inputs {
            let mut trusts_names = false;
            let mut has_obstacles = false;
            for index in indexes {
                let file = &self.files[index];
                // A look at a cluster's file takes a second, so an INPUT's first speaks for all.
                let is_trusted = trusts_names && file.uri().is_some() && stager.has_safe_name(file);
                if !is_trusted && seen.insert(index) {
                    let limit =
                        if file.is_regular { u64::MAX } else { self.copy_limit(index, stager) };
                    let staged = stager.stage(file, limit)?;
                    if matches!(staged, Staged::ToCopy(_)) {
                        to_copy.push(index);
                    }
                    self.replace(index, staged);
                }
                has_obstacles |= self.originals.contains_key(&index);
                trusts_names = !has_obstacles;
            }
        }
        Ok(to_copy)
    }

    /// How much of a file to copy before any job runs. Only one input is left to arrive, and only
    /// once it has outgrown all the others, so that a plan can tell which is the largest.
    fn copy_limit(&self, index: usize, stager: &Stager) -> u64 {
        // One program may write to several pipes in turn, and so wait until the first has been read.
        let has_other_pipe = self.originals.values().any(|original| !original.file.is_regular)
            || self.files().filter(|file| !file.is_regular).count() > 1;
        // Such a file is unpacked for the sake of several jobs, which could not share a stream.
        let is_reread = stager.to_unpack.contains(&self.files[index].path);
        if !stager.allows_streams || has_other_pipe || is_reread {
            return u64::MAX;
        }
        let others = self.files().enumerate().filter(|&(other, _)| other != index);
        others.map(|(_, file)| text_bytes(file)).sum::<u64>().max(MIN_START_BYTES)
    }

    /// Notes what staging has done with the file at this position.
    fn replace(&mut self, index: usize, staged: Staged) {
        let (replacement, obstacle) = match staged {
            Staged::AsItIs => return,
            Staged::ToCopy(obstacle) => (self.files[index].clone(), obstacle),
            Staged::Replaced(replacement, obstacle) => (replacement, obstacle),
            Staged::Arriving(start, obstacle, arriving) => {
                self.arriving = Some((index, arriving));
                (start, obstacle)
            }
        };
        let file = std::mem::replace(&mut self.files[index], replacement);
        self.originals.insert(index, Original { file, obstacle });
    }

    /// The input of which only the start has been staged, after its position among the files.
    pub fn arriving(&self) -> Option<(usize, &Arriving)> {
        self.arriving.as_ref().map(|(index, arriving)| (*index, arriving))
    }

    pub fn is_arriving(&self, member: &Member) -> bool {
        self.arriving().is_some_and(|(index, _)| index == member.index)
    }

    /// An estimate of the size of the file at this position, decompressed.
    pub fn text_bytes_at(&self, index: usize) -> u64 {
        match self.arriving() {
            Some((own, arriving)) if own == index => arriving.assumed_bytes(),
            _ => text_bytes(&self.files[index]),
        }
    }

    /// Each file once, as it is to be read.
    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        self.files.values()
    }

    pub fn file(&self, member: &Member) -> &InputFile {
        &self.files[member.index]
    }

    pub fn members_of<'a>(&'a self, inputs: &'a [PathBuf]) -> impl Iterator<Item = &'a Member> {
        inputs.iter().filter_map(|input| self.members.get(input)).flatten()
    }

    /// The INPUTs that hold no files.
    pub fn without_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.members.iter().filter(|(_, members)| members.is_empty()).map(|(input, _)| input)
    }

    /// What the file at this position among [`Inputs::files`] stands for, if it was replaced.
    pub fn original(&self, index: usize) -> Option<&Original> {
        self.originals.get(&index)
    }

    /// The path of the user's file if that is what tasks read, be it through a link, and else that
    /// of the copy.
    pub fn true_path(&self, member: &Member) -> &Path {
        self.true_path_at(member.index)
    }

    /// The same for each of [`Inputs::files`].
    pub fn true_paths(&self) -> impl Iterator<Item = &Path> {
        (0..self.files.len()).map(|index| self.true_path_at(index))
    }

    fn true_path_at(&self, index: usize) -> &Path {
        let file = &self.files[index];
        match self.original(index) {
            Some(original) if file.path.is_symlink() => &original.file.path,
            _ => &file.path,
        }
    }

    pub fn substitute(&self) -> Option<usize> {
        self.substitute
    }

    /// An estimate of the size of all the files, decompressed.
    pub fn text_bytes(&self) -> u64 {
        (0..self.files.len()).map(|index| self.text_bytes_at(index)).sum()
    }

    /// The file of this name in the member's folder, if there is one.
    pub fn beside(&self, member: &Member, name: &str) -> Option<InputFile> {
        let path = member.name.with_file_name(name);
        let exists = self.hidden.contains(&path) || path.is_file();
        exists.then(|| InputFile::new(path, 0))
    }

    /// Has an error name the user's file, where a task knew only its link or its copy.
    pub fn name_originals(&self, error: Error) -> Error {
        crate::wrong_call::reworded(error, |message| self.with_original_names(message))
    }

    /// The message with each file of its first line named as the user typed it.
    pub fn with_typed_names(&self, message: &str) -> String {
        let (first_line, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
        let mut first_line = first_line.to_owned();
        for member in self.members.values().flatten() {
            let (whole, _) = self.files.get_index(member.index).expect("a member is a file");
            let located = format!("{}, ", whole.display());
            if let Some(after) = first_line.strip_prefix(&located) {
                first_line = format!("{}, {after}", member.name.display());
            }
        }
        first_line + rest
    }

    /// The text with the user's name for each link and copy. `None` if it names none of them.
    pub fn with_original_names(&self, text: &str) -> Option<String> {
        let mut renamed: Option<String> = None;
        for (&index, original) in &self.originals {
            let staged = self.files[index].path.to_string_lossy();
            let current = renamed.as_deref().unwrap_or(text);
            if current.contains(&*staged) {
                let name = text::shown(&original.file.path).to_string_lossy();
                renamed = Some(current.replace(&*staged, &name));
            }
        }
        renamed
    }
}

/// An estimate of the size of a file, decompressed.
fn text_bytes(file: &InputFile) -> u64 {
    let is_compressed = Compression::in_hadoop(&file.path).is_some();
    if is_compressed { file.len * COMPRESSION_RATIO } else { file.len }
}
