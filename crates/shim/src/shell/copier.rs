//! Copies files and folders, within a file system or from one to the other.

use std::collections::HashSet;
use std::fs::{self, File, FileTimes};
use std::io;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use host::FolderId;

use super::context::Shell;
use super::destination;
use super::writer::Writer;
use crate::files::{Entry, System};

#[derive(Clone, Copy)]
pub struct Options {
    pub may_replace: bool,
    pub preserved: Preserved,
}

/// What a copy takes over from its source.
#[derive(Clone, Copy)]
pub struct Preserved {
    pub times: bool,
    /// The group goes with it.
    pub owner: bool,
    pub mode: bool,
}

/// Copies each source to its place under the destination, and goes on after an error.
pub fn copy_all(
    shell: &Shell,
    sources: &[Entry],
    destination: &Entry,
    options: Options,
) -> Result<()> {
    destination::check(shell.files, destination, sources.len(), options.may_replace)?;
    let mut copier = Copier {
        shell,
        options,
        writer: Writer::new(shell, destination, options.may_replace),
        open_folders: HashSet::new(),
        finished_folders: Vec::new(),
    };
    shell.each_existing(sources, &mut |source| {
        if sources.len() > 1 && copier.passes_over(source, destination) {
            return Ok(());
        }
        copier.copy(source, &destination::target(shell.files, source, destination)?)
    })?;
    copier.finish()
}

struct Copier<'a> {
    shell: &'a Shell<'a>,
    options: Options,
    writer: Writer<'a>,
    /// The sources and the targets of the folders that are being copied. A link, or a second name
    /// for a folder, could lead back to one of them, and the copy would then never end.
    open_folders: HashSet<FolderId>,
    /// Each comes after those within it.
    finished_folders: Vec<CopiedFolder>,
}

struct CopiedFolder {
    source: Entry,
    target: Entry,
}

fn identity(folder: &Entry) -> Result<FolderId> {
    Ok(FolderId::of(&fs::metadata(&folder.real).map_err(|error| folder.io_error(error))?))
}

impl Copier<'_> {
    fn copy(&mut self, source: &Entry, target: &Entry) -> Result<()> {
        if source.is_folder() {
            return self.copy_folder(source, target);
        }
        let mut bytes = source.open_for_copy()?;
        self.writer.write(target, |file, path| {
            if let Err(error) = io::copy(&mut bytes, file) {
                bail!("`{}' to `{}': {error}", source.shown, target.shown);
            }
            if !target.is_stream() {
                self.options.preserved.apply(self.shell, source, target, path)?;
            }
            Ok(())
        })
    }

    fn copy_folder(&mut self, source: &Entry, target: &Entry) -> Result<()> {
        if target.exists() {
            target.ensure_folder()?;
        }
        source.create_if_implied()?;
        let source_id = identity(source)?;
        let is_open = self.open_folders.contains(&source_id);
        ensure!(!is_open, source.error("is a subdirectory of itself"));
        let children = self.shell.children(source)?;
        fs::create_dir_all(&target.real).map_err(|error| target.io_error(error))?;

        let ids = [source_id, identity(target)?];
        self.open_folders.extend(ids);
        self.shell.each_existing(&children, &mut |child| {
            if self.passes_over(child, target) {
                return Ok(());
            }
            self.copy(child, &self.shell.files.child(target, child.name())?)
        })?;
        self.open_folders.retain(|id| !ids.contains(id));
        self.finished_folders.push(CopiedFolder { source: source.clone(), target: target.clone() });
        Ok(())
    }

    /// The root may lie among a script's own files, where `put *` finds it. On the machine that the
    /// script was written for, there was no such folder.
    fn passes_over(&self, source: &Entry, destination: &Entry) -> bool {
        let is_upload = source.system == System::Local && destination.system == System::Hdfs;
        let is_root = is_upload && source.real == self.shell.files.root();
        if is_root {
            self.shell.warn(&source.error("Left out, since it plays HDFS").to_string());
        }
        is_root
    }

    fn finish(self) -> Result<()> {
        self.writer.finish()?;
        // This comes last, since each file that arrives changes the time of its folder.
        for CopiedFolder { source, target } in &self.finished_folders {
            let preserved = self.options.preserved.apply(self.shell, source, target, &target.real);
            self.shell.tolerate(preserved)?;
        }
        Ok(())
    }
}

impl Preserved {
    /// `copy` is the file or the folder that is `target`, or that will be.
    fn apply(self, shell: &Shell, source: &Entry, target: &Entry, copy: &Path) -> Result<()> {
        if self.times {
            let times = FileTimes::new().set_modified(source.modified().try_into()?);
            let times = times.set_accessed(source.accessed().try_into()?);
            let timed = File::open(copy).and_then(|file| file.set_times(times));
            timed.map_err(|error| target.io_error(error))?;
        }
        if !self.owner && !self.mode {
            return Ok(());
        }
        let original = shell.files.attributes(source);
        let mut attributes = shell.files.new_attributes(source.is_folder());
        if self.owner {
            attributes.owner = original.owner;
            attributes.group = original.group;
        }
        if self.mode {
            attributes.mode = original.mode;
        }
        shell.set_attributes(target, copy, &attributes)
    }
}
