//! The engine for this machine.
//!
//! [`LocalEngine`] resolves a job into a `Plan` once, cuts its input into splits, and runs a map
//! task per split and then a reduce task per partition, as many at once as cores and memory allow.
//! Each task's commands are child processes in a folder of their own. What mappers write goes
//! through the `shuffle` crate, and the parts appear together, by one rename.
//! Hadoop's oddities about keys and values are kept together in the `streaming` module.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod budget;
mod capabilities;
mod culprit;
mod engine;
mod environment;
mod folders;
mod input;
mod map;
mod part;
mod plan;
mod process;
mod reduce;
mod replay;
mod run;
mod schedule;
mod stage;
mod streaming;
mod task;
mod trial;
mod workspace;

pub use engine::{LocalEngine, Settings, TaskOrder};
pub use input::{SAMPLE_BYTES, SAMPLE_FILES, TRIAL_FOLDER};
pub use process::CommandFailed;
pub use trial::{Trial, ValueOrder};
