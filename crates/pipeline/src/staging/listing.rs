//! The listings through which a `let` command sees the inputs.
//!
//! A listing has a line `SIZE<TAB>HEAD<TAB>NAME` for each file. HEAD is the path of a copy of the
//! file's start, or is empty. Users' commands read this format, so it cannot change.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use host::TempFolder;
use job::{InputFile, Storage, paths};
use protocol::compression::Compression;
use protocol::listing::{HEAD_BYTES, MoreHeads, WHOLE, tail_path, whole_path};
use protocol::steps::coming_path;
use protocol::text::printable;

use super::inputs::{Inputs, Member};
use super::text::Text;
use super::{copies, tail};

/// How many files of a parameter get a head. A look at a cluster's file takes a second.
const LOCAL_HEADS: usize = 4;
const REMOTE_HEADS: usize = 1;

/// The result of an earlier step, which is listed before it is there.
#[derive(Clone, Default)]
pub struct Coming {
    pub name: String,
    /// Its likely size.
    pub bytes: u64,
    /// Rows like its own, which stand in for its head.
    pub sample: Vec<u8>,
    /// The names and the contents of the files that will lie beside its parts.
    pub beside: Vec<(String, Vec<u8>)>,
}

/// Writes listings. Their paths, and those in them, are valid for as long as this lives.
pub struct Listings<'a> {
    inputs: &'a Inputs,
    storage: Option<&'a dyn Storage>,
    /// The scratch folder, by a path that holds no tab or line break.
    folder: PathBuf,
    /// The last bytes of the input that was still arriving, once it has ended.
    stream_tail: OnceLock<Vec<u8>>,
    /// For each parameter that has been listed, the most heads that were asked for. A step may be
    /// planned twice, and to copy its heads takes time.
    written: RefCell<HashMap<String, Option<MoreHeads>>>,
    /// The files that can be copied whole on request, by the paths of their heads.
    unlinked: RefCell<HashMap<PathBuf, InputFile>>,
    /// Holds a link to the scratch folder, if it takes one to get such a path.
    _link_holder: Option<TempFolder>,
}

impl<'a> Listings<'a> {
    pub fn new(
        inputs: &'a Inputs,
        storage: Option<&'a dyn Storage>,
        scratch: &Path,
    ) -> Result<Listings<'a>> {
        let mut folder = scratch.to_owned();
        let mut link_holder = None;
        if !fits_in_field(scratch) {
            // The format has no escapes. So the data stays where the user wants it, and only a link
            // to it goes to a folder with a plain name.
            let usual = std::path::absolute(std::env::temp_dir())?;
            let parent = if fits_in_field(&usual) { &usual } else { Path::new("/tmp") };
            let holder = TempFolder::outermost(parent, "tabmill-")
                .context("name a folder with no tab or line break in its path with --tmp")?;
            folder = link_holder.insert(holder).path().join("scratch");
            symlink(scratch, &folder)?;
        }
        Ok(Listings {
            inputs,
            storage,
            folder,
            stream_tail: OnceLock::new(),
            written: RefCell::default(),
            unlinked: RefCell::default(),
            _link_holder: link_holder,
        })
    }

    /// Copies each file that a command's output asks to see whole. Returns false if there is none.
    pub fn copy_wholes(&self, printed: &str) -> Result<bool> {
        let mut has_copied = false;
        for head in printed.lines().filter_map(|line| line.strip_prefix(WHOLE)).map(Path::new) {
            let Some(file) = self.unlinked.borrow_mut().remove(head) else { continue };
            Text::open_with_any_codec(&file, self.storage)
                .and_then(|text| {
                    copies::append(text.into_reader(), File::create(whole_path(head))?)
                })
                .map_err(|error| copies::explain(&file, &error, &self.folder))?;
            has_copied = true;
        }
        Ok(has_copied)
    }

    /// Has later listings show the end of the input that was still arriving.
    pub fn add_stream_tail(&self, tail: Vec<u8>) {
        self.stream_tail.get_or_init(|| tail);
        self.written.borrow_mut().clear();
    }

    /// Lists the files of a parameter's INPUTs, and returns the path of the listing.
    ///
    /// A file in whose folder there are files with the names in `beside` gets a head too, if it is
    /// the first of that folder. Those files are copied next to the head.
    pub fn write(
        &self,
        param: &str,
        inputs: &[PathBuf],
        beside: &[&str],
        more: Option<MoreHeads>,
    ) -> Result<String> {
        if self.written.borrow().get(param).is_some_and(|&earlier| earlier >= more) {
            return self.path_of(param);
        }
        self.written.borrow_mut().insert(param.to_owned(), more);
        let mut listing = Vec::new();
        let mut seen_folders = HashSet::new();
        let mut heads = 0;
        for member in self.inputs.members_of(inputs) {
            let file = self.inputs.file(member);
            let is_first_of_folder = seen_folders.insert(member.name.parent());
            let neighbours =
                if is_first_of_folder { self.neighbours(member, beside) } else { Vec::new() };
            let most_heads = if file.uri().is_some() { REMOTE_HEADS } else { LOCAL_HEADS };
            let mut head = PathBuf::new();
            if !neighbours.is_empty() || (file.len > 0 && heads < most_heads) {
                head = self.write_head(member, &neighbours)?;
                heads += 1;
            } else if let Some(more) = more
                && file.len > 0
            {
                head = self.further_head(member, more)?;
            }
            let name = printable(member.name.as_os_str().as_encoded_bytes());
            let size = self.inputs.text_bytes_at(member.index);
            writeln!(listing, "{size}\t{}\t{name}", head.display())?;
        }
        self.save(param, &listing)
    }

    /// As [`Self::write`], for a parameter that is given the results of earlier steps.
    pub fn write_coming(&self, param: &str, results: &[Coming]) -> Result<String> {
        let mut listing = Vec::new();
        for Coming { name, bytes, sample, beside } in results {
            let head = self.new_head()?;
            fs::write(&head, sample)?;
            fs::write(coming_path(&head), "")?;
            for (name, text) in beside {
                fs::write(head.with_file_name(name), text)?;
            }
            writeln!(listing, "{bytes}\t{}\t{name}", head.display())?;
        }
        self.save(param, &listing)
    }

    /// A path in a new folder.
    fn new_head(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(&self.folder)?.keep().join("head"))
    }

    fn save(&self, param: &str, listing: &[u8]) -> Result<String> {
        let path = self.path_of(param)?;
        fs::write(&path, listing).with_context(|| format!("cannot write {path}"))?;
        Ok(path)
    }

    fn path_of(&self, param: &str) -> Result<String> {
        Ok(paths::text(&self.folder.join(format!("{param}.listing")))?.to_owned())
    }

    fn neighbours(&self, member: &Member, names: &[&str]) -> Vec<InputFile> {
        names.iter().filter_map(|name| self.inputs.beside(member, name)).collect()
    }

    /// The head of a file that gets one only on request. It is empty if the request does not cover it.
    fn further_head(&self, member: &Member, more: MoreHeads) -> Result<PathBuf> {
        let file = self.inputs.file(member);
        let path = std::path::absolute(&file.path)?;
        if self.has_known_end(member) && path.to_str().is_some() && fits_in_field(&path) {
            Ok(path)
        } else if more == MoreHeads::All || is_plain_and_local(file) {
            self.write_head(member, &[])
        } else {
            Ok(PathBuf::new())
        }
    }

    /// Copies the start of each file into a new folder, and returns the path of the head.
    fn write_head(&self, member: &Member, neighbours: &[InputFile]) -> Result<PathBuf> {
        let file = self.inputs.file(member);
        let head = self.new_head()?;
        self.copy_start(file, &head)?;
        if self.has_known_end(member) && file.len >= HEAD_BYTES {
            tail::of_file(file)
                .and_then(|tail| fs::write(tail_path(&head), tail))
                .with_context(|| format!("cannot copy the end of {}", file.path.display()))?;
            // Not every file system has links, and a command can do without this one.
            let _ = symlink(std::path::absolute(&file.path)?, whole_path(&head));
        } else if let Some(tail) = self.stream_tail.get()
            && self.inputs.is_arriving(member)
        {
            fs::write(tail_path(&head), tail)
                .with_context(|| format!("cannot copy the end of {}", file.path.display()))?;
        }
        if !whole_path(&head).exists() && !self.inputs.is_arriving(member) {
            self.unlinked.borrow_mut().insert(head.clone(), file.clone());
        }
        for neighbour in neighbours {
            let name = neighbour.path.file_name().unwrap_or_default();
            self.copy_start(neighbour, &head.with_file_name(name))?;
        }
        Ok(head)
    }

    /// Whether the last bytes of its text lie at the end of a file of this machine.
    fn has_known_end(&self, member: &Member) -> bool {
        is_plain_and_local(self.inputs.file(member)) && !self.inputs.is_arriving(member)
    }

    fn copy_start(&self, file: &InputFile, to: &Path) -> Result<()> {
        let mut start = Vec::with_capacity(HEAD_BYTES as usize);
        Text::open_with_any_codec(file, self.storage)
            .and_then(|text| text.into_reader().take(HEAD_BYTES).read_to_end(&mut start))
            .with_context(|| format!("cannot read {}", file.path.display()))?;
        fs::write(to, start).with_context(|| format!("cannot write {}", to.display()))
    }
}

fn is_plain_and_local(file: &InputFile) -> bool {
    file.uri().is_none() && Compression::in_hadoop(&file.path).is_none()
}

fn fits_in_field(path: &Path) -> bool {
    !path.to_string_lossy().contains(['\t', '\n', '\r'])
}
