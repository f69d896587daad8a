//! Stored input: a mapper's stdin is the file of its split, and no pipe. See docs/capabilities.md.

use std::path::Path;
use std::{fmt, io};

use crate::compression::Compression;

/// The engine sets this variable for such a mapper.
pub const VARIABLE: &str = "TABMILL_STORED";

/// Completes a sentence about a file that has lost some of its bytes.
pub const SHRUNK: &str =
    "has shrunk or been replaced during the run; run again on a copy, or once nothing rewrites it";

/// What a mapper is to read, from the position that its stdin has.
#[derive(Clone, Copy)]
pub enum Stored {
    Plain {
        bytes: u64,
    },
    /// All of a file in this format.
    Compressed(Compression),
}

impl Stored {
    /// `None` unless the engine says that stdin is such a file.
    pub fn if_wanted() -> io::Result<Option<Stored>> {
        let Ok(value) = std::env::var(VARIABLE) else { return Ok(None) };
        let plain = value.parse().ok().map(|bytes| Stored::Plain { bytes });
        let name = Path::new("input").with_extension(&value);
        let stored = plain.or_else(|| Compression::in_hadoop(&name).map(Stored::Compressed));
        let problem = || io::Error::other(format!("{VARIABLE} is no length and no extension"));
        stored.map(Some).ok_or_else(problem)
    }
}

/// The value of the [`VARIABLE`].
impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Stored::Plain { bytes } => write!(f, "{bytes}"),
            Stored::Compressed(format) => f.write_str(format.extension()),
        }
    }
}
