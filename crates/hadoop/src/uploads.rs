//! Makes the files of this machine readable by tasks.

use std::path::Path;

use anyhow::Result;
use host::RemoteFolder;
use job::{InputFile, Storage, paths};

use crate::links::{self, Links};
use crate::storage::ClusterStorage;

#[derive(Default)]
pub struct Uploads {
    /// They are removed when this is dropped.
    folders: Vec<RemoteFolder>,
    /// The URI of each file, with its path on this machine.
    paths: Vec<(String, String)>,
}

impl Uploads {
    /// Returns the URI of each file. `kept` is as in [`job::Engine::import`].
    pub fn add(
        &mut self,
        files: &[&InputFile],
        kept: Option<&str>,
        storage: &ClusterStorage,
    ) -> Result<Vec<String>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let root = kept.map_or_else(|| storage.temporary_root(), |kept| Ok(kept.to_owned()))?;
        let sources = files.iter().map(|file| file.path.as_path());
        let Links { folder, names } = match kept.map(paths::local) {
            Some(Ok(holder)) => Links::within(Path::new(holder), sources)?,
            _ => Links::new(storage.scratch(), sources)?,
        };
        let folder_uri = if root.starts_with("file:") {
            links::file_uri(&folder)?
        } else {
            let holder = match kept {
                Some(kept) => kept,
                None => &self.folders.push_mut(RemoteFolder::new(storage, &root)?).uri,
            };
            let uri = format!("{holder}/{}", links::FOLDER_NAME);
            if kept.is_none() || !prepare_kept(holder, files, storage)? {
                storage.put(&[folder], holder)?;
            }
            uri
        };
        storage.catalog.borrow_mut().add_folder(&folder_uri, names.len());
        let uris: Vec<_> = names.iter().map(|name| format!("{folder_uri}/{name}")).collect();
        let paths = files.iter().map(|file| file.path.display().to_string());
        self.paths.extend(uris.iter().cloned().zip(paths));
        Ok(uris)
    }

    /// The message, with the path on this machine in the place of each upload that it names.
    pub fn with_own_names(&self, message: &str) -> String {
        let named = self.paths.iter().filter(|(uri, _)| message.contains(uri));
        named.fold(message.to_owned(), |message, (uri, path)| message.replace(uri, path))
    }
}

/// Says whether an earlier run has left all the files in `holder`. If not, it leaves that empty.
fn prepare_kept(holder: &str, files: &[&InputFile], storage: &ClusterStorage) -> Result<bool> {
    if let Some(found) = storage.list(&paths::literal(holder))? {
        // Hadoop gives a file its name only once it is whole.
        let whole = found.iter().filter(|file| !file.path.to_string_lossy().ends_with("_COPYING_"));
        if whole.map(|file| file.len).eq(files.iter().map(|file| file.len)) {
            return Ok(true);
        }
        storage.removal(holder)();
    }
    storage.make_folder(holder)?;
    Ok(false)
}
