//! A temporary folder on a cluster.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use job::Storage;

use crate::cleanup::{self, Guard};

/// A new hidden folder on a cluster. It is removed with all that it holds when it is dropped, or
/// before a signal ends the process.
pub struct RemoteFolder {
    pub uri: String,
    _removal: Guard,
}

impl RemoteFolder {
    pub fn new(storage: &dyn Storage, parent: &str) -> Result<RemoteFolder> {
        let parent = parent.strip_suffix('/').unwrap_or(parent);
        let random = RandomState::new().hash_one(std::process::id());
        let uri = format!("{parent}/.tabmill-{random:016x}");
        // The removal is arranged first, because a signal may come while Hadoop makes the folder.
        let _removal = cleanup::defer(storage.removal(&uri));
        storage.make_folder(&uri)?;
        Ok(RemoteFolder { uri, _removal })
    }
}
