//! What `tabmill` and a `let` command agree on about the result of its pipeline, which a later step
//! of a chain may read. See docs/plans.md.

use std::env;
use std::path::{Path, PathBuf};

/// The variable that holds the name of a [`Destination`].
pub const DESTINATION_VARIABLE: &str = "TABMILL_RESULT";

/// This variable is set if a file that extends the command's own has added the last job.
pub const EXTENDED_VARIABLE: &str = "TABMILL_EXTENDED";

/// The variable that names a file with what later steps have said under `uses`, a value to a line.
pub const USES_VARIABLE: &str = "TABMILL_USES";

/// The variable that names a file, to which the command may write rows like those of its result.
pub const SAMPLE_VARIABLE: &str = "TABMILL_SAMPLE";

/// The one value of `uses` that `tabmill` knows. It stands for a reader that has said nothing.
pub const EVERYTHING: &str = "*";

/// The name under which a command prints the likely size of its result.
pub const RESULT_BYTES: &str = "tabmill.result-bytes";

/// The line by which a command asks to be run again, once it is known what later steps use.
pub const ADAPTS: &str = "tabmill.adapts=true";

/// Where the result of a pipeline goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Stdout,
    Folder,
    Step,
}

impl Destination {
    pub fn name(self) -> &'static str {
        match self {
            Destination::Stdout => "stdout",
            Destination::Folder => "folder",
            Destination::Step => "step",
        }
    }

    /// What this process has been told. Outside a pipeline it is stdout.
    pub fn of_process() -> Destination {
        let name = env::var(DESTINATION_VARIABLE).unwrap_or_default();
        let mut others = [Destination::Folder, Destination::Step].into_iter();
        others.find(|other| other.name() == name).unwrap_or(Destination::Stdout)
    }
}

/// The place of the empty file which says that a head is only the sample of a result to come.
pub fn coming_path(head: &Path) -> PathBuf {
    head.with_added_extension("coming")
}
