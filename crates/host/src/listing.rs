//! From paths to the files that they hold.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::glob::children;
use job::InputFile;
use job::paths::is_hidden;

pub const SHRUNK: &str =
    "has shrunk or been replaced during the run; run again on a copy, or once nothing rewrites it";

/// Fails if a local file is shorter than when it was listed, or has been replaced by another.
/// One that grows does no harm.
pub fn ensure_whole(file: &InputFile) -> Result<()> {
    let is_whole = file.path.metadata().is_ok_and(|now| {
        now.len() >= file.len && file.inode.is_none_or(|inode| inode == now.ino())
    });
    ensure!(is_whole, "{} {SHRUNK}", file.path.display());
    Ok(())
}

/// The file at `path`, or those in the folder there and in its subfolders, less hidden names.
/// `on_subfolder` may refuse to go deeper.
pub fn list_files(
    path: &Path,
    on_subfolder: &dyn Fn(&Path) -> Result<()>,
) -> Result<Vec<InputFile>> {
    let mut walk = Walk { files: Vec::new(), ancestors: Vec::new(), on_subfolder };
    walk.visit(path.to_owned())?;
    Ok(walk.files)
}

struct Walk<'a> {
    files: Vec<InputFile>,
    /// The device and inode of each folder above, to notice a link that leads back up.
    ancestors: Vec<(u64, u64)>,
    on_subfolder: &'a dyn Fn(&Path) -> Result<()>,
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
        let identity = (metadata.dev(), metadata.ino());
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
