//! The file systems of a cluster, as far as a pipeline needs them.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::InputFile;

/// A cluster's file systems. Every file and folder there is named by a URI.
pub trait Storage {
    /// The files that a glob names, with those in its folders at any depth, hidden ones too.
    /// `None` if it matches nothing.
    fn list(&self, glob: &str) -> Result<Option<Vec<InputFile>>>;

    /// Reads a file as it is stored, without decompressing it.
    fn open(&self, file: &str) -> Result<Box<dyn Read + Send>>;

    /// Reads a file, here or on the cluster, through the codec that Hadoop has for its extension.
    fn open_decoded(&self, file: &Path) -> Result<Box<dyn Read + Send>>;

    /// A text that changes when any file changes that these globs name. `None` if one names nothing.
    fn stamp(&self, globs: &[String]) -> Result<Option<String>>;

    /// One line with what a later run must be told of a job's output, to get its parts in order.
    fn part_order(&self, output: &str) -> String;

    /// Takes in what [`Storage::part_order`] has said in an earlier run.
    fn recall_part_order(&self, output: &str, order: &str);

    /// The folder in which temporary folders are made.
    fn temporary_root(&self) -> Result<String>;

    /// Makes a folder that is private to the user, unless it exists.
    fn make_folder(&self, folder: &str) -> Result<()>;

    /// An action that removes a folder, and that may run after a signal.
    fn removal(&self, folder: &str) -> Box<dyn FnOnce() + Send>;

    /// The same as a line of shell, which needs nothing of this process.
    fn removal_line(&self, folder: &str) -> String;

    /// Copies a job's output to a new folder here, with its parts in the order of the job's input.
    fn fetch(&self, output: &str, to: &Path) -> Result<()>;

    /// Copies local files into a folder.
    fn put(&self, files: &[PathBuf], folder: &str) -> Result<()>;

    /// Moves a folder to a name that is free. It may be called while signals are held back, so it
    /// must register no clean-up of its own.
    fn rename(&self, from: &str, to: &str) -> Result<()>;
}
