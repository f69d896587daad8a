//! This machine: its processes, temporary folders, files and codecs.
//!
//! Engines and pipelines share what is here.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`cleanup`], [`guardian`] | Undoing things at a return, a signal or a kill |
//! | `process`, `mark` | A [`ProcessGroup`], which ends with all that it started |
//! | [`foreground`] | A child that takes the place of this process at the terminal |
//! | `temp_folder`, `remote_folder`, [`leftovers`], `folder` | Folders that vanish |
//! | `commit` | A [`PendingOutput`], which appears whole or not at all |
//! | `outlet`, `stdout_file` | Stdout as a file that tasks write to |
//! | [`glob`], `listing`, [`codec`], [`archive`], `flag_files` | Finding and reading files |
//! | [`open_files`] | The limit on open files |
//! | [`programs`], [`elf`] | Finding programs, and reading what they declare |
//! | [`mentions`], [`tools`] | The files that a command names, and those to ship with it |
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

pub mod archive;
pub mod cleanup;
pub mod codec;
mod commit;
pub mod elf;
mod flag_files;
mod folder;
pub mod foreground;
pub mod glob;
pub mod guardian;
pub mod leftovers;
mod listing;
mod mark;
pub mod mentions;
pub mod open_files;
mod outlet;
mod process;
pub mod programs;
mod remote_folder;
mod stdout_file;
mod temp_folder;
pub mod tools;

pub use commit::PendingOutput;
pub use flag_files::LocalFiles;
pub use folder::create_private;
pub use listing::{FolderId, ensure_whole, list_files};
pub use outlet::Outlet;
pub use process::{Killer, ProcessGroup};
pub use remote_folder::RemoteFolder;
pub use temp_folder::TempFolder;
