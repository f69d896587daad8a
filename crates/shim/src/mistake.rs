//! The error for a mistake in how a command was called.

use std::fmt;

/// It ends a command of `hadoop fs` at once. After any other error, the later paths are still done.
#[derive(Debug)]
pub struct Mistake(pub String);

impl Mistake {
    /// Hadoop's tools exit with -1.
    pub const EXIT_STATUS: u8 = 255;
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mistake {}
