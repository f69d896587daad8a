//! What the errors of all engines have in common.

use std::fmt;

/// The error for a missing input or an existing output, which has its own exit status in Hadoop.
#[derive(Debug)]
pub struct BadPath(pub String);

impl BadPath {
    /// The exit status of Hadoop's client for a job that has failed with this error.
    pub fn exit_status(error: &anyhow::Error) -> u8 {
        if error.is::<BadPath>() { 5 } else { 1 }
    }
}

impl fmt::Display for BadPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadPath {}

/// The advice that ends an error about a disk that is full or cannot be written to.
pub const ANOTHER_PLACE: &str = "name another place with --tmp or -o";

/// The context of an error that says in which job or step it arose. It is shown under the cause.
#[derive(Debug)]
pub struct Detail(pub String);

/// How the line of a detail starts.
const DETAIL_START: &str = "\n  ";

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{DETAIL_START}in:      {}", self.0)
    }
}

/// An error and its causes as one text. The details come after the cause, and before those of a task.
pub fn message(error: &anyhow::Error) -> String {
    let texts = error.chain().map(ToString::to_string).filter(|text| !text.is_empty());
    let (details, causes): (Vec<_>, Vec<_>) =
        texts.partition(|text| text.starts_with(DETAIL_START));
    let mut message = causes.join(": ");
    let end_of_cause = message.find(&format!("{DETAIL_START}task:")).unwrap_or(message.len());
    message.insert_str(end_of_cause, &details.concat());
    message
}
