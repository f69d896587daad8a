//! Lists the input files under a path, and later tells whether one has changed for the worse.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use job::InputFile;
use job::paths::is_hidden;
use protocol::stored::SHRUNK;

use crate::glob::children;

/// Fails if a local file is shorter than when it was listed, or has been replaced by another.
/// One that grows does no harm.
pub fn ensure_whole(file: &InputFile) -> Result<()> {
    let is_whole = file.path.metadata().is_ok_and(|now| {
        now.len() >= file.len && file.inode.is_none_or(|inode| inode == now.ino())
    });
    ensure!(is_whole, "{} {SHRUNK}", file.path.display());
    Ok(())
}

/// The file at `path`, or the files at any depth of the folder there, without hidden names.
/// `on_subfolder` is called before each subfolder is entered, and its error ends the listing.
pub fn list_files(
    path: &Path,
    on_subfolder: &dyn Fn(&Path) -> Result<()>,
) -> Result<Vec<InputFile>> {
    let mut walk = Walk { files: Vec::new(), ancestors: Vec::new(), on_subfolder };
    walk.visit(path.to_owned())?;
    Ok(walk.files)
}

/// A depth-first walk that follows links.
struct Walk<'a> {
    files: Vec<InputFile>,
    /// The folders above the current path, by which a link that leads back up is noticed.
    ancestors: Vec<FolderId>,
    on_subfolder: &'a dyn Fn(&Path) -> Result<()>,
}

/// Tells a folder from any other, by whichever name it is reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FolderId {
    device: u64,
    inode: u64,
}

impl FolderId {
    pub fn of(metadata: &Metadata) -> FolderId {
        FolderId { device: metadata.dev(), inode: metadata.ino() }
    }
}

impl Walk<'_> {
    fn visit(&mut self, path: PathBuf) -> Result<()> {
        let metadata =
            fs::metadata(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if metadata.is_dir() {
            return self.visit_folder(&path, &metadata);
        }
        self.files.push(InputFile {
            path,
            len: metadata.len(),
            is_regular: metadata.is_file(),
            inode: Some(metadata.ino()),
        });
        Ok(())
    }

    fn visit_folder(&mut self, folder: &Path, metadata: &Metadata) -> Result<()> {
        if !self.ancestors.is_empty() {
            (self.on_subfolder)(folder)?;
        }
        let identity = FolderId::of(metadata);
        ensure!(
            !self.ancestors.contains(&identity),
            "{} links back to a folder that holds it; remove the link",
            folder.display()
        );
        self.ancestors.push(identity);
        for child in children(folder)?.into_iter().filter(|child| !is_hidden(child)) {
            self.visit(child)?;
        }
        self.ancestors.pop();
        Ok(())
    }
}
