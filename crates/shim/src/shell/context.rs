//! What every command of the shell works with: its paths, its output and its exit status.

use std::cell::Cell;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::files::{Attributes, Entry, FileSystems, System};
use crate::mistake::Mistake;

pub struct Shell<'a> {
    /// The command's name, with which each message starts.
    name: &'a str,
    pub files: &'a FileSystems,
    error_count: Cell<usize>,
}

/// Does a command's work on one entry.
pub type Visit<'a> = &'a mut dyn FnMut(&Entry) -> Result<()>;

impl<'a> Shell<'a> {
    pub fn new(name: &'a str, files: &'a FileSystems) -> Shell<'a> {
        Shell { name, files, error_count: Cell::new(0) }
    }

    pub fn exit_status(&self) -> u8 {
        (self.error_count() > 0).into()
    }

    pub fn error_count(&self) -> usize {
        self.error_count.get()
    }

    pub fn fail_in_silence(&self) {
        self.error_count.update(|count| count + 1);
    }

    pub fn warn(&self, message: &str) {
        protocol::report::note(&format!("{}: {message}", self.name));
    }

    /// Prints a line on stdout. A reader that has left must not stop a command such as `rm` halfway.
    pub fn say(&self, line: &str) -> Result<()> {
        match io::stdout().write_all(format!("{line}\n").as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("Unable to write to output stream"),
        }
    }

    /// Reports an error about one path, so that the command can go on. Only a mistake is passed on.
    pub fn tolerate<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is::<Mistake>() => Err(error),
            Err(error) => {
                self.warn(&format!("{error:#}"));
                self.fail_in_silence();
                Ok(None)
            }
        }
    }

    /// `file` is where `entry` really is, or is about to be moved there. Outside HDFS only the mode
    /// is set, and it is the real one.
    pub fn set_attributes(&self, entry: &Entry, file: &Path, new: &Attributes) -> Result<()> {
        let outcome = match entry.system {
            System::Hdfs => new.store(file),
            System::Local => fs::set_permissions(file, Permissions::from_mode(new.mode)),
        };
        match outcome {
            // Nothing enforces the attributes, so a script need not stop for want of them.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                let problem =
                    "The disk has no extended attributes, so -ls will not show the change";
                self.warn(&entry.error(problem).to_string());
                Ok(())
            }
            outcome => outcome.map_err(|error| entry.io_error(error)),
        }
    }

    /// The entries of all operands. A command calls this first, so that a mistake in the last
    /// operand stops it before it has changed anything.
    pub fn expand(&self, operands: &[String]) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for operand in operands {
            entries.extend(self.usable(self.files.expand(operand))?);
        }
        Ok(entries)
    }

    /// As [`Self::expand`], but with no operand it gives the home folder.
    pub fn expand_or_home(&self, operands: &[String]) -> Result<Vec<Entry>> {
        if operands.is_empty() { self.expand(&[".".to_owned()]) } else { self.expand(operands) }
    }

    /// The entries of operands that are files of this machine. The script's shell expands those.
    pub fn find_local(&self, operands: &[String]) -> Result<Vec<Entry>> {
        self.usable(Ok(operands.iter().map(|operand| self.files.find_local(operand)).collect()))
    }

    pub fn children(&self, folder: &Entry) -> Result<Vec<Entry>> {
        self.usable(self.files.children(folder))
    }

    /// Reports the errors of a listing, and returns the rest.
    pub fn usable(&self, listing: Result<Vec<Result<Entry>>>) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in self.tolerate(listing)?.into_iter().flatten() {
            entries.extend(self.tolerate(entry)?);
        }
        Ok(entries)
    }

    /// Visits each entry, whether it exists or not, and goes on after an error.
    pub fn each(&self, entries: &[Entry], visit: Visit) -> Result<()> {
        for entry in entries {
            self.tolerate(visit(entry))?;
        }
        Ok(())
    }

    /// As [`Self::each`], but an entry that does not exist is an error.
    pub fn each_existing(&self, entries: &[Entry], visit: Visit) -> Result<()> {
        self.walk(entries, false, visit)
    }

    /// As [`Self::each_existing`]. If `is_recursive`, each folder is followed by all that it holds.
    pub fn walk(&self, entries: &[Entry], is_recursive: bool, visit: Visit) -> Result<()> {
        self.each(entries, &mut |entry| {
            entry.ensure_exists()?;
            visit(entry)?;
            if is_recursive && entry.is_folder() {
                self.walk(&self.children(entry)?, true, visit)?;
            }
            Ok(())
        })
    }
}
