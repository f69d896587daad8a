//! A Streaming job as a plain value, and what it means to run one.
//!
//! A [`Job`] holds what a `hadoop jar hadoop-streaming.jar` command line says, and no more; it is
//! parsed from and printed as those [`flags`]. An
//! [`Engine`] runs it, reports [`Event`]s on the way and returns its [`Counters`]. The rest is what
//! every engine needs: [`cleanup`] that also happens on a signal, a [`PendingOutput`] that appears
//! whole or not at all, and the [`Codec`]s.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

pub mod cleanup;
mod codec;
mod command;
mod counters;
mod engine;
pub mod flags;
mod folder;
pub mod glob;
pub mod guardian;
mod job;
mod leftovers;
mod listing;
mod old_names;
mod outlet;
pub mod paths;
mod process;
pub mod properties;
pub mod splits;
mod storage;
pub mod tools;
pub mod traps;

pub use codec::{COMPRESSION_RATIO, Codec, Encoder, encoder};
pub use command::{Command, shell_word};
pub use counters::Counters;
pub use engine::{
    ANOTHER_PLACE, BadPath, Engine, Event, Events, HEAVIEST_KEYS, Silent, TaskId, message,
};
pub use folder::{PendingOutput, TempFolder, create_private, sync_folder};
pub use job::{Job, Shipped};
pub use listing::{InputFile, SHRUNK, list_files};
pub use outlet::Outlet;
pub use process::{Killer, ProcessGroup};
pub use properties::Properties;
pub use storage::{RemoteFolder, Storage};
