//! What the errors of all engines have in common.

use std::fmt;

/// The error for a missing input or an existing output, which has its own exit status in Hadoop.
#[derive(Debug)]
pub struct BadPath(pub String);

impl fmt::Display for BadPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadPath {}

/// The advice that ends an error about a disk that is full or cannot be written to.
pub const ANOTHER_PLACE: &str = "name another place with --tmp or -o";

/// An error and its causes, as one text.
pub fn message(error: &anyhow::Error) -> String {
    let causes = error.chain().map(ToString::to_string).filter(|cause| !cause.is_empty());
    causes.collect::<Vec<_>>().join(": ")
}
