//! The way for a visitor of rows to stop their reader early.

use std::fmt;

/// The error by which a visitor says that it wants no more rows. The reader then succeeds.
#[derive(Debug)]
pub struct Enough;

impl fmt::Display for Enough {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("no more rows are wanted")
    }
}

impl std::error::Error for Enough {}
