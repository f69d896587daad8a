//! A temporary folder on a cluster.

use anyhow::Result;
use job::Storage;

use crate::cleanup::Guard;

/// A new hidden folder on a cluster, which is removed with all it holds.
pub struct RemoteFolder {
    pub uri: String,
    _removal: Guard,
}

impl RemoteFolder {
    pub fn new(storage: &dyn Storage, parent: &str) -> Result<RemoteFolder> {
        use std::hash::{BuildHasher, RandomState};
        let random = RandomState::new().hash_one(std::process::id());
        let uri = format!("{}/.tabmill-{random:016x}", parent.strip_suffix('/').unwrap_or(parent));
        let ((), _removal) = crate::cleanup::guarded(|| Ok(((), storage.removal(&uri))))?;
        storage.make_folder(&uri)?;
        Ok(RemoteFolder { uri, _removal })
    }
}
