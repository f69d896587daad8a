//! From a path as a script typed it to a file of this machine.
//!
//! [`FileSystems`] turns text into [`Entry`] values, and each entry says where its file really is.
//! No other code joins a path to the root, so two rules keep every HDFS path inside it:
//!
//! 1. `..` is resolved in the text, before any file is looked at, and may not pass `/`.
//! 2. HDFS has no links. Each name below the root must be a plain file or folder, or be missing.

mod accounts;
mod attributes;
mod entry;
mod file_systems;
mod globs;
mod location;

pub use attributes::{Attributes, STICKY};
pub use entry::{Entry, NoMatch, Problem};
pub use file_systems::{FileSystems, PENDING_OUTPUT};
pub use location::{Location, System};
