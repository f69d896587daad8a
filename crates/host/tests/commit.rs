//! The atomic commit on a cluster, whose storage is a map in memory here.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};
use job::{InputFile, Storage};
use tabmill_host::PendingOutput;

const OUTPUT: &str = "hdfs://host/out";

#[derive(Default)]
struct Cluster {
    /// What each folder holds, by its URI.
    folders: RefCell<BTreeMap<String, &'static str>>,
    /// A rename fails if the folder holds one of these.
    immovable: Vec<&'static str>,
    /// Whether renames to the output fail, whatever is moved.
    is_output_blocked: bool,
    is_holder_removed: Arc<AtomicBool>,
}

impl Cluster {
    fn with_earlier_result(self) -> Cluster {
        self.folders.borrow_mut().insert(OUTPUT.to_owned(), "old");
        self
    }

    /// Prepares the output, and makes a new result in its holder.
    fn prepare(&self) -> (PendingOutput<'_>, PathBuf) {
        let pending = PendingOutput::on_cluster(OUTPUT, self).unwrap();
        let result = pending.holder().join("result");
        self.folders.borrow_mut().insert(result.display().to_string(), "new");
        (pending, result)
    }

    fn output(&self) -> Option<&'static str> {
        self.folders.borrow().get(OUTPUT).copied()
    }
}

impl Storage for Cluster {
    fn list(&self, glob: &str) -> Result<Option<Vec<InputFile>>> {
        Ok(self.folders.borrow().get(glob).map(|_| Vec::new()))
    }

    fn make_folder(&self, folder: &str) -> Result<()> {
        ensure!(folder.starts_with("hdfs://host/.tabmill-"), "{folder} is not beside the output");
        Ok(())
    }

    fn removal(&self, _: &str) -> Box<dyn FnOnce() + Send> {
        let is_removed = Arc::clone(&self.is_holder_removed);
        Box::new(move || is_removed.store(true, Ordering::Relaxed))
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        let mut folders = self.folders.borrow_mut();
        let contents = folders[from];
        let is_blocked = self.is_output_blocked && to == OUTPUT;
        ensure!(!is_blocked && !self.immovable.contains(&contents), "the rename failed");
        folders.remove(from);
        assert!(folders.insert(to.to_owned(), contents).is_none());
        Ok(())
    }

    fn open(&self, _: &str) -> Result<Box<dyn Read + Send>> {
        bail!("a commit reads no file")
    }

    fn open_decoded(&self, _: &Path) -> Result<Box<dyn Read + Send>> {
        bail!("a commit reads no file")
    }

    fn stamp(&self, _: &[String]) -> Result<Option<String>> {
        bail!("a commit resumes nothing")
    }

    fn part_order(&self, _: &str) -> String {
        unreachable!("a commit resumes nothing")
    }

    fn recall_part_order(&self, _: &str, _: &str) {
        unreachable!("a commit resumes nothing")
    }

    fn removal_line(&self, _: &str) -> String {
        unreachable!("a commit resumes nothing")
    }

    fn temporary_root(&self) -> Result<String> {
        bail!("a commit stays beside its output")
    }

    fn fetch(&self, _: &str, _: &Path) -> Result<()> {
        bail!("a commit copies nothing")
    }

    fn put(&self, _: &[PathBuf], _: &str) -> Result<()> {
        bail!("a commit copies nothing")
    }
}

#[test]
fn a_commit_needs_a_free_place() {
    let cluster = Cluster::default();
    let (pending, result) = cluster.prepare();
    pending.commit(&result).unwrap();
    assert_eq!(cluster.output(), Some("new"));
    assert!(cluster.is_holder_removed.load(Ordering::Relaxed));

    let cluster = Cluster::default().with_earlier_result();
    let (pending, result) = cluster.prepare();
    assert!(pending.commit(&result).unwrap_err().to_string().contains("has appeared"));
    assert_eq!(cluster.output(), Some("old"));
}

#[test]
fn a_replacement_happens_whole_or_not_at_all() {
    for (immovable, left) in [(vec![], "new"), (vec!["new"], "old"), (vec!["old"], "old")] {
        let cluster = Cluster { immovable, ..Cluster::default() }.with_earlier_result();
        let (pending, result) = cluster.prepare();
        assert_eq!(pending.replace(&result).is_ok(), left == "new");
        assert_eq!(cluster.output(), Some(left));
        assert!(cluster.is_holder_removed.load(Ordering::Relaxed));
    }
}

#[test]
fn an_earlier_result_that_cannot_go_back_is_kept() {
    let cluster = Cluster { is_output_blocked: true, ..Cluster::default() }.with_earlier_result();
    let (pending, result) = cluster.prepare();
    assert!(pending.replace(&result).unwrap_err().to_string().contains("/_replaced"));
    assert!(!cluster.is_holder_removed.load(Ordering::Relaxed));
}
