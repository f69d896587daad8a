//! The folder that `-o` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use host::{PendingOutput, RemoteFolder, cleanup, glob};
use job::{InputFile, Storage, paths};

/// A folder that does not exist yet, or that may be replaced.
pub struct Destination {
    pub folder: PathBuf,
    replaces: bool,
    /// What the pipeline puts beside its parts.
    beside: Vec<String>,
}

/// A hidden place beside the destination, from where one rename makes the result appear.
pub enum Pending<'a> {
    Local(PendingOutput<'a>),
    Remote(RemoteFolder, &'a dyn Storage),
}

impl Destination {
    /// Refuses a folder that exists, unless `overwrite` is set and losing it would be harmless.
    pub fn new<'a>(
        folder: &Path,
        overwrite: bool,
        beside: Vec<String>,
        inputs: impl Iterator<Item = &'a InputFile>,
        storage: Option<&dyn Storage>,
    ) -> Result<Destination> {
        let (folder, name) = (paths::without_file_scheme(folder)?, folder.display());
        let folder =
            paths::remote(folder).map_or(folder, |uri| Path::new(uri.trim_end_matches('/')));
        let is_glob =
            paths::remote(folder).is_some_and(|uri| uri.contains(['*', '?', '[', '{', '\\']));
        ensure!(!is_glob, "Hadoop would take the output {name} for a glob; choose a plainer name");
        let Some(contents) = contents(folder, storage)? else {
            return Ok(Destination { folder: folder.to_owned(), replaces: false, beside });
        };
        ensure!(
            overwrite,
            "the output folder {name} already exists; remove it, or add --overwrite"
        );
        ensure_is_output(folder, &contents, &beside)?;
        let folder = if paths::remote(folder).is_some() { folder.to_owned() } else { real(folder) };
        let destination = Destination { folder, replaces: true, beside };
        inputs.map(|file| &file.path).try_for_each(|input| destination.spare(input))?;
        Ok(destination)
    }

    /// Refuses to replace a folder that holds this file.
    pub fn spare(&self, file: &Path) -> Result<()> {
        let is_inside = self.replaces && real(file).starts_with(real(&self.folder));
        ensure!(
            !is_inside,
            "{} holds the input {}, so it will not be replaced",
            self.folder.display(),
            file.display()
        );
        Ok(())
    }

    pub fn prepare<'a>(&self, storage: Option<&'a dyn Storage>) -> Result<Pending<'a>> {
        let Some((uri, storage)) = paths::remote(&self.folder).zip(storage) else {
            return PendingOutput::new(&self.folder).map(Pending::Local);
        };
        let parent = uri.rsplit_once('/').map_or(uri, |(parent, _)| parent);
        Ok(Pending::Remote(RemoteFolder::new(storage, &format!("{parent}/"))?, storage))
    }

    /// Moves `result`, a folder in the pending place, to the destination.
    pub fn commit(&self, pending: Pending, result: &str) -> Result<()> {
        if let Pending::Local(_) = pending {
            if let Some(contents) = contents(&self.folder, None)?.filter(|_| self.replaces) {
                ensure_is_output(&self.folder, &contents, &self.beside)?;
            }
            make_durable(Path::new(result))
                .with_context(|| format!("cannot write {}", self.folder.display()))?;
        }
        let (holder, storage) = match pending {
            Pending::Local(pending) if self.replaces => return pending.replace(Path::new(result)),
            Pending::Local(pending) => return pending.commit(Path::new(result)),
            Pending::Remote(holder, storage) => (holder, storage),
        };
        let (uri, old) = (paths::text(&self.folder)?, format!("{}/_replaced", holder.uri));
        if !self.replaces {
            // Hadoop would move the result into it.
            let is_free = storage.list(&paths::literal(uri))?.is_none();
            ensure!(is_free, "{uri} has appeared during the run, and is left as it is");
            return storage.rename(result, uri);
        }
        cleanup::uninterrupted(|| {
            storage.rename(uri, &old)?;
            storage.rename(result, uri).inspect_err(|_| drop(storage.rename(&old, uri)))
        })
    }
}

impl Pending<'_> {
    pub fn holder(&self) -> Result<&str> {
        match self {
            Pending::Local(pending) => paths::text(pending.holder()),
            Pending::Remote(holder, _) => Ok(&holder.uri),
        }
    }
}

/// Marks a folder that `--keep` made, and so may replace.
pub const KEPT: &str = "_kept";

fn ensure_is_output(folder: &Path, contents: &[PathBuf], beside: &[String]) -> Result<()> {
    let is_ours = |path: &&PathBuf| {
        let name = path.to_string_lossy();
        let number =
            name.strip_prefix("part-").map(|rest| rest.trim_start_matches(['m', 'r', '-']));
        let is_part = number.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_known = ["_SUCCESS", "_columns", KEPT, ".DS_Store"].contains(&&*name)
            || beside.iter().any(|known| *known == name);
        !name.contains('/')
            && (is_part || is_known || name.starts_with('.') && name.ends_with(".crc"))
    };
    let reason = match contents.iter().find(|path| !is_ours(path)) {
        Some(stranger) => format!(
            "it holds {}",
            if stranger == "" { "no parts".into() } else { stranger.to_string_lossy() }
        ),
        None if contents.is_empty() || contents.iter().any(|path| path == "_SUCCESS") => {
            return Ok(());
        }
        None => "it has no _SUCCESS".to_owned(),
    };
    bail!(
        "{} does not look like a job's output, since {reason}; remove it yourself, or choose another name",
        folder.display()
    )
}

/// Also renews `_SUCCESS`, whose time tells make that the result is newer than its inputs.
fn make_durable(folder: &Path) -> std::io::Result<()> {
    let marker = folder.join("_SUCCESS");
    let is_marked = std::fs::remove_file(&marker).is_ok();
    host::sync_folder(folder)?;
    is_marked.then(|| std::fs::File::create(marker)).transpose().map(drop)
}

/// What lies in a folder, relative to it. `None` if nothing has that name.
fn contents(folder: &Path, storage: Option<&dyn Storage>) -> Result<Option<Vec<PathBuf>>> {
    let paths = match paths::remote(folder) {
        Some(uri) => {
            let storage = storage.with_context(|| format!("{uri} needs --engine hadoop"))?;
            let Some(files) = storage.list(&paths::literal(uri))? else { return Ok(None) };
            files.into_iter().map(|file| file.path).collect()
        }
        None if folder.symlink_metadata().is_err() => return Ok(None),
        None if !folder.is_dir() => vec![folder.to_owned()],
        // A subfolder stands for whatever it holds.
        None => (glob::children(folder)?.into_iter())
            .map(|path| if path.is_file() { path } else { path.join("*") })
            .collect(),
    };
    Ok(Some(
        paths.iter().map(|path| path.strip_prefix(folder).unwrap_or(path).to_owned()).collect(),
    ))
}

/// A name by which two paths can be compared. One file system may go by several hosts' names.
fn real(path: &Path) -> PathBuf {
    match paths::remote(path).and_then(|uri| uri.split_once("://")) {
        Some((scheme, rest)) => Path::new(scheme).join(rest.split_once('/').unwrap_or_default().1),
        None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
    }
}
