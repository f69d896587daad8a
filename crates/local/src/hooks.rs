//! The one interface through which code on top of the engine changes how a job runs.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use job::{Command, InputFile, Job};
use protocol::capabilities::Capability;

use crate::streaming::Role;

/// The points at which a caller can step in. By default, none of them changes anything.
///
/// No hook is called per record, so a run without hooks pays nothing for them.
pub trait Hooks: Send + Sync {
    /// Which of the job's input files to read. A file whose `len` is lowered is read only that far.
    fn choose_files(&self, listed: Vec<InputFile>) -> Result<Vec<InputFile>> {
        Ok(listed)
    }

    /// An uncompressed file to read in place of `file`. Tasks still see the name of `file`, and a
    /// split of it gets the same share of the substitute.
    fn substitute(&self, _file: &InputFile) -> Option<InputFile> {
        None
    }

    /// Into how many splits to cut each file, as far as the job lets it be cut.
    fn splits_per_file(&self) -> Option<u64> {
        None
    }

    /// Which to use of the capabilities that the job could use.
    fn choose_capabilities(&self, usable: BTreeSet<Capability>) -> BTreeSet<Capability> {
        usable
    }

    /// Whether the input of the combiner or the reducer is to be held in memory and passed through
    /// [`Hooks::change_input`].
    fn changes_input(&self, _role: Role) -> bool {
        false
    }

    /// What the combiner or the reducer reads in place of its sorted `pairs`.
    fn change_input(
        &self,
        _role: Role,
        pairs: Vec<HeldPair>,
        _run: RunStage,
    ) -> Result<Vec<HeldPair>> {
        Ok(pairs)
    }

    /// Text to add to the message when a user's command has failed the job.
    fn explain_failure(&self, _task: &dyn FailedTask) -> String {
        String::new()
    }
}

/// A key and its value, in memory.
#[derive(Clone)]
pub struct HeldPair {
    /// The bytes that it was sorted by.
    pub sort_key: Vec<u8>,
    /// The pair as the shuffle holds it, with the key in the first `key_len` bytes.
    pub(crate) bytes: Vec<u8>,
    pub(crate) key_len: usize,
}

impl HeldPair {
    pub fn key(&self) -> &[u8] {
        &self.bytes[..self.key_len]
    }

    /// The key as the user thinks of it, even where whole lines or several fields are sorted.
    pub fn first_field(&self) -> &[u8] {
        let (first_field, _) = protocol::split_key(self.key());
        first_field
    }

    /// The key, a tab and the value, or the key alone if the value is empty.
    pub fn line(&self) -> &[u8] {
        if self.bytes.len() == self.key_len + 1 { self.key() } else { &self.bytes }
    }
}

/// Runs the combiner or reducer in question on some pairs, and returns those that it writes.
pub type RunStage<'a> = &'a dyn Fn(Vec<HeldPair>) -> Result<Vec<HeldPair>>;

/// Writes all of a command's stdin.
pub type WriteInput<'a> = &'a (dyn Fn(&mut dyn Write) -> Result<()> + Sync);

/// A task whose command has failed the job. Its input is still there, and it can be run again.
pub trait FailedTask: Sync {
    fn job(&self) -> &Job;

    fn role(&self) -> Role;

    fn command(&self) -> &Command;

    /// Gives `visit` each record of the task's input, in order.
    fn each_record(&self, visit: &mut dyn FnMut(Record) -> Result<()>) -> Result<()>;

    /// The file and the line of a map task's record, which is counted from 0.
    fn locate(&self, record: u64) -> Result<String>;

    /// Runs the command on other input, and says whether it fails. Its output and its log are
    /// dropped. At `deadline` it is killed, which counts as failing.
    fn fails_on(&self, input: WriteInput, deadline: Instant) -> Result<bool>;

    /// The variables that describe the job and the task, for a run that writes to `output`.
    fn environment(&self, output: &Path) -> Vec<(String, String)>;

    /// The folder of the run's temporary files, which is removed when the run ends.
    fn temporary_folder(&self) -> &Path;

    /// Moves the folder of shipped files. After that the command cannot be run again.
    fn move_shipped_files(&self, to: &Path) -> io::Result<()>;
}

/// One record of a task's input.
pub struct Record<'a> {
    /// What the user knows it by: for a mapper its text, and otherwise its key.
    pub subject: &'a [u8],
    /// The line that the command gets for it, with its ending.
    pub line: &'a [u8],
}
