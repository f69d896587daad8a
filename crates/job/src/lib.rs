//! A Streaming job as a plain value, and what it means to run one.
//!
//! A [`Job`] holds what a `hadoop jar hadoop-streaming.jar` command line says, and no more; it is
//! parsed from and printed as those [`flags`]. An [`Engine`] runs it, reports [`Event`]s on the way
//! and returns its [`Counters`]. Files and processes are the business of the `host` crate.
//!
//! The other modules hold Hadoop's conventions that both engines need: the names of [`properties`],
//! the syntax of [`paths`], the arithmetic of [`splits`], and the [`traps`] that deserve a warning.
//! What a property does besides is in [`implied`], [`pins`], [`task_variables`] and [`unsupported`].
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod command;
mod complaint;
mod counters;
mod engine;
mod errors;
mod events;
pub mod flags;
pub mod implied;
mod input_file;
mod job;
mod old_names;
pub mod paths;
pub mod pins;
pub mod properties;
pub mod splits;
mod storage;
pub mod task_variables;
pub mod traps;
pub mod unsupported;

pub use command::{Command, shell_word};
pub use complaint::Complaint;
pub use counters::Counters;
pub use engine::{Engine, SideBySide, Stream};
pub use errors::{ANOTHER_PLACE, BadPath, Detail, message};
pub use events::{Event, Events, HEAVIEST_KEYS, HeavyKey, Lane, Silent, TaskId};
pub use input_file::InputFile;
pub use job::{Job, Shipped};
pub use properties::Properties;
pub use storage::Storage;
