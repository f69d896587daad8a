//! Copies a job's output to this machine, and adds to such a copy.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::{codec, glob};
use job::Storage;
use protocol::compression::Compression;

use super::destination::is_part;

/// The folder that a job has written.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    /// A URI if there is a `storage`, and otherwise a path.
    pub location: &'a str,
    pub storage: Option<&'a dyn Storage>,
}

type CopyFile = fn(&Path, &Path) -> io::Result<()>;

impl Output<'_> {
    /// Copies it to a new folder on this machine.
    pub fn copy_to(self, folder: &Path) -> Result<()> {
        self.transfer(folder, copy_file)
    }

    /// Does the same with hard links where it can. The two folders then share their files.
    pub fn link_to(self, folder: &Path) -> Result<()> {
        self.transfer(folder, |from, to| fs::hard_link(from, to).or_else(|_| copy_file(from, to)))
    }

    fn transfer(self, folder: &Path, copy: CopyFile) -> Result<()> {
        match self.storage {
            Some(storage) => storage.fetch(self.location, folder),
            None => copy_folder(Path::new(self.location), folder, copy)
                .with_context(|| format!("cannot write {}", folder.display())),
        }
    }
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to).map(drop)
}

fn copy_folder(from: &Path, to: &Path, copy: CopyFile) -> Result<()> {
    fs::create_dir(to)?;
    for child in glob::children(from)? {
        let target = to.join(child.file_name().unwrap_or_default());
        if child.is_dir() {
            copy_folder(&child, &target, copy)?;
        } else {
            copy(&child, &target)?;
        }
    }
    Ok(())
}

/// Replaces each plain part in a folder by a compressed one, under the name that Hadoop would use.
pub fn compress_parts(folder: &Path, format: Compression) -> Result<()> {
    for path in glob::children(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_part(&name) && path.is_file() && Compression::by_name(&path).is_none() {
            compress(&path, format).with_context(|| format!("cannot compress {name}"))?;
        }
    }
    Ok(())
}

fn compress(part: &Path, format: Compression) -> io::Result<()> {
    let compressed = File::create(part.with_added_extension(format.extension()))?;
    let mut encoder = codec::encoder(Some(format), compressed)?;
    io::copy(&mut File::open(part)?, &mut encoder)?;
    encoder.finish()?;
    fs::remove_file(part)
}

/// A file of a few lines that we write ourselves, such as `_columns`.
pub struct SmallFile {
    pub name: String,
    /// Without their line endings.
    pub lines: Vec<Vec<u8>>,
}

impl SmallFile {
    pub fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for line in &self.lines {
            text.extend(line);
            text.push(b'\n');
        }
        text
    }

    /// Returns the path of the new file.
    pub fn write_in(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(&self.name);
        // An older file of this name is read-only if a job has shipped it.
        let _ = fs::remove_file(&path);
        fs::write(&path, self.text())
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
