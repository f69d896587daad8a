//! Gives local files names that Hadoop cannot misread.
//!
//! Hadoop takes a local path for a URI or a glob, so `%`, `:`, `,` and others would change its
//! meaning. It is therefore shown symbolic links with plain names, and never the user's own paths.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use host::TempFolder;
use job::paths;

/// The name of every folder of links, which its copy on the cluster keeps.
pub const FOLDER_NAME: &str = "files";

/// A folder of links, which lasts as long as the scratch folder that holds it.
pub struct Links {
    pub folder: PathBuf,
    /// The name of each file's link, in the order in which the files were given.
    pub names: Vec<String>,
}

impl Links {
    pub fn new<'a>(scratch: &Path, files: impl Iterator<Item = &'a Path>) -> Result<Links> {
        Links::within(&tempfile::tempdir_in(scratch)?.keep(), files)
    }

    /// Makes the folder of links in `holder`, in the place of any that is there.
    pub fn within<'a>(holder: &Path, files: impl Iterator<Item = &'a Path>) -> Result<Links> {
        let folder = holder.join(FOLDER_NAME);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        let mut names = Vec::new();
        for (number, file) in files.enumerate() {
            let name = paths::plain_name(number, file);
            symlink(std::path::absolute(file)?, folder.join(&name))?;
            names.push(name);
        }
        Ok(Links { folder, names })
    }
}

pub fn file_uri(path: &Path) -> Result<String> {
    Ok(format!("file://{}", paths::text(path)?))
}

/// A folder of this machine, by a path that is plain.
pub struct PlainFolder {
    pub path: PathBuf,
    /// Holds a link to the folder, if it takes one to get such a path.
    _holder: Option<TempFolder>,
}

impl PlainFolder {
    pub fn new(folder: &Path) -> Result<PlainFolder> {
        if folder.to_str().is_some_and(|path| path.split('/').all(paths::is_plain)) {
            return Ok(PlainFolder { path: folder.to_owned(), _holder: None });
        }
        let holder = TempFolder::outermost(Path::new("/tmp"), "tabmill-")?;
        let path = holder.path().join("scratch");
        symlink(folder, &path)?;
        Ok(PlainFolder { path, _holder: Some(holder) })
    }
}
