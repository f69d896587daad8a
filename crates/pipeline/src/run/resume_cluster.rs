//! The folder on a cluster in which `--resume` keeps the outputs of jobs, and uploaded inputs.
//!
//! ```text
//! input.FINGERPRINT/              the files of this machine
//! RUN/NAME-ROUND.FINGERPRINT/     the output of a job
//! ```
//!
//! Each run has a folder of its own. A job outlives a client that is killed outright, and must not
//! write where a later run does.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Context, Result};
use job::{Storage, paths};

/// The file in the folder on this machine that has the URI of this one.
const URI_FILE: &str = "_cluster";
/// The file there with a line of shell that removes this folder.
pub const REMOVAL_FILE: &str = "_removal";

pub struct ClusterFolder<'a> {
    pub storage: &'a dyn Storage,
    pub uri: String,
    /// The name of this run's folder.
    pub run: String,
    /// By the globs that they are of. To ask for one takes a second, and many jobs read one input.
    input_stamps: RefCell<HashMap<Vec<String>, String>>,
}

impl<'a> ClusterFolder<'a> {
    /// Opens the folder that the one at `local` names, or makes one in `parent`. Without a parent,
    /// the tasks run on this machine, and it lies in `local`.
    pub fn open(
        storage: &'a dyn Storage,
        local: &Path,
        parent: Option<&str>,
    ) -> Result<ClusterFolder<'a>> {
        let random = || format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let uri = match (parent, fs::read_to_string(local.join(URI_FILE))) {
            (None, _) => format!("file://{}/outputs", paths::text(local)?),
            (Some(_), Ok(uri)) if !uri.is_empty() => uri,
            (Some(parent), _) => {
                let uri = format!("{}/.tabmill-resume-{}", parent.trim_end_matches('/'), random());
                fs::write(local.join(REMOVAL_FILE), storage.removal_line(&uri))?;
                fs::write(local.join(URI_FILE), &uri)?;
                uri
            }
        };
        storage.make_folder(&uri)?;
        Ok(ClusterFolder { storage, uri, run: random(), input_stamps: RefCell::default() })
    }

    /// A text that changes when one of these files on the cluster does.
    pub fn stamp_of_inputs(&self, files: &[&str]) -> Result<String> {
        let globs: Vec<_> = files.iter().map(|file| paths::literal(file)).collect();
        if let Some(stamp) = self.input_stamps.borrow().get(&globs) {
            return Ok(stamp.clone());
        }
        let stamp = self.storage.stamp(&globs)?.context("an input has vanished")?;
        self.input_stamps.borrow_mut().insert(globs, stamp.clone());
        Ok(stamp)
    }
}
