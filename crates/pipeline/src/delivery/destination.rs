//! A folder that the user names for an output, and the rules for replacing one that exists.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use host::{PendingOutput, glob};
use job::{Storage, paths};
use protocol::commit::SUCCESS;

use crate::staging::Inputs;

/// The empty file that marks a folder which `--keep` made, and so may replace.
pub const KEPT: &str = "_kept";

/// The files that any job's output may hold beside its parts. macOS adds the last by itself.
const USUAL_FILES: [&str; 4] = [SUCCESS, "_columns", KEPT, ".DS_Store"];

/// A folder that does not exist yet, or that may be replaced.
pub struct Destination<'a> {
    /// A path or a URI.
    pub folder: PathBuf,
    /// Whether a folder is there already.
    replaces: bool,
    /// The names of the files that the pipeline puts beside its parts.
    beside: Vec<String>,
    storage: Option<&'a dyn Storage>,
}

impl<'a> Destination<'a> {
    /// Refuses a folder that exists, unless `overwrite` is set and it holds only a job's output.
    pub fn new(
        folder: &Path,
        overwrite: bool,
        beside: Vec<String>,
        storage: Option<&'a dyn Storage>,
    ) -> Result<Destination<'a>> {
        let name = folder.display();
        let mut folder = paths::without_file_scheme(folder)?;
        if let Some(uri) = paths::remote(folder) {
            ensure!(
                !uri.contains(['*', '?', '[', '{', '\\']),
                "Hadoop would take the output {name} for a glob; choose a plainer name"
            );
            folder = Path::new(uri.trim_end_matches('/'));
        }
        let mut destination =
            Destination { folder: folder.to_owned(), replaces: false, beside, storage };
        if let Some(contents) = destination.contents()? {
            ensure!(
                overwrite,
                "the output folder {name} already exists; remove it, or add --overwrite"
            );
            destination.ensure_is_output(&contents)?;
            destination.replaces = true;
            if !destination.is_remote() {
                // If the name is a link, it is the folder behind it that gets replaced.
                destination.folder = comparable(folder);
            }
        }
        Ok(destination)
    }

    pub fn is_remote(&self) -> bool {
        paths::remote(&self.folder).is_some()
    }

    /// Refuses to replace a folder that holds one of the inputs.
    pub fn spare_inputs(&self, inputs: &Inputs) -> Result<()> {
        inputs.files().try_for_each(|file| self.spare(&file.path))
    }

    /// Refuses to replace a folder that holds this file.
    pub fn spare(&self, file: &Path) -> Result<()> {
        let would_be_lost = self.replaces && comparable(file).starts_with(comparable(&self.folder));
        ensure!(
            !would_be_lost,
            "{} holds the input {}, so it will not be replaced",
            self.folder.display(),
            file.display()
        );
        Ok(())
    }

    pub fn prepare(&self) -> Result<PendingOutput<'a>> {
        match (paths::remote(&self.folder), self.storage) {
            (Some(uri), Some(storage)) => PendingOutput::on_cluster(uri, storage),
            _ => PendingOutput::new(&self.folder),
        }
    }

    /// Moves `result`, which lies in the holder of `pending`, to the destination.
    pub fn commit(&self, pending: PendingOutput, result: &Path) -> Result<()> {
        // Someone may have put files of their own there during the run.
        if self.replaces
            && !self.is_remote()
            && let Some(contents) = self.contents()?
        {
            self.ensure_is_output(&contents)?;
        }
        pending.sync(result)?;
        if self.replaces { pending.replace(result) } else { pending.commit(result) }
    }

    /// What lies in the folder, relative to it, or `None` if nothing has its name. If it is a file,
    /// its only content is the empty path.
    fn contents(&self) -> Result<Option<Vec<PathBuf>>> {
        let folder = &self.folder;
        let found = if let Some(uri) = paths::remote(folder) {
            let storage = self.storage.with_context(|| format!("{uri} needs --engine hadoop"))?;
            let Some(files) = storage.list(&paths::literal(uri))? else { return Ok(None) };
            files.into_iter().map(|file| file.path).collect()
        } else if folder.symlink_metadata().is_err() {
            return Ok(None);
        } else if folder.is_dir() {
            // A subfolder stands for whatever it holds.
            let entry = |path: PathBuf| if path.is_file() { path } else { path.join("*") };
            glob::children(folder)?.into_iter().map(entry).collect()
        } else {
            vec![folder.clone()]
        };
        let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_owned();
        Ok(Some(found.iter().map(relative).collect()))
    }

    fn ensure_is_output(&self, contents: &[PathBuf]) -> Result<()> {
        let stranger = contents.iter().find(|path| !self.belongs(&path.to_string_lossy()));
        let is_whole = contents.is_empty() || contents.iter().any(|path| path == SUCCESS);
        let reason = match stranger {
            Some(stranger) if stranger == "" => "it holds no parts".to_owned(),
            Some(stranger) => format!("it holds {}", stranger.display()),
            None if is_whole => return Ok(()),
            None => format!("it has no {SUCCESS}"),
        };
        bail!(
            "{} does not look like a job's output, since {reason}; \
             remove it yourself, or choose another name",
            self.folder.display()
        )
    }

    /// Whether a run could have left a file at this path within its output.
    fn belongs(&self, name: &str) -> bool {
        let is_checksum = name.starts_with('.') && name.ends_with(".crc");
        let is_known = USUAL_FILES.contains(&name) || self.beside.iter().any(|own| own == name);
        !name.contains('/') && (is_part(name) || is_checksum || is_known)
    }
}

/// Whether this is a name such as `part-00000`, `part-r-00001` or `part-00002.gz`.
pub fn is_part(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("part-") else { return false };
    rest.trim_start_matches(['m', 'r', '-']).starts_with(|c: char| c.is_ascii_digit())
}

/// A name by which two paths can be compared. It leaves out the host of a URI, because one file
/// system may go by the names of several hosts.
fn comparable(path: &Path) -> PathBuf {
    match paths::remote(path).and_then(|uri| uri.split_once("://")) {
        Some((scheme, rest)) => {
            let (_host, inside) = rest.split_once('/').unwrap_or_default();
            Path::new(scheme).join(inside)
        }
        None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
    }
}
