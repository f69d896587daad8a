//! The folder that `-o` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use job::{InputFile, PendingOutput, RemoteFolder, Storage, cleanup, glob, paths};

/// A folder that does not exist yet, or that may be replaced.
pub struct Destination {
    pub folder: PathBuf,
    replaces: bool,
}

/// A hidden place beside the destination, from where one rename makes the result appear.
pub enum Pending<'a> {
    Local(PendingOutput),
    Remote(RemoteFolder, &'a dyn Storage),
}

impl Destination {
    /// Refuses a folder that exists, unless `overwrite` is set and losing it would be harmless.
    pub fn new<'a>(
        folder: &Path,
        overwrite: bool,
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
            return Ok(Destination { folder: folder.to_owned(), replaces: false });
        };
        ensure!(
            overwrite,
            "the output folder {name} already exists; remove it, or add --overwrite"
        );
        let is_ours = |path: &PathBuf| {
            let is_part = path.as_os_str().as_encoded_bytes().starts_with(b"part-");
            path.components().count() == 1 && (is_part || paths::is_hidden(path))
        };
        ensure!(
            contents.iter().all(is_ours)
                && (contents.is_empty() || contents.iter().any(|path| path == "_SUCCESS")),
            "{name} does not look like a job's output, so --overwrite will not replace it"
        );
        let real_folder = real(folder);
        for input in inputs.map(|file| &file.path) {
            if real(input).starts_with(&real_folder) {
                bail!(
                    "{name} holds the input {}, so --overwrite will not replace it",
                    input.display()
                );
            }
        }
        let folder = if paths::remote(folder).is_some() { folder.to_owned() } else { real_folder };
        Ok(Destination { folder, replaces: true })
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

/// Also renews `_SUCCESS`, whose time tells make that the result is newer than its inputs.
fn make_durable(folder: &Path) -> std::io::Result<()> {
    let marker = folder.join("_SUCCESS");
    let is_marked = std::fs::remove_file(&marker).is_ok();
    job::sync_folder(folder)?;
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
