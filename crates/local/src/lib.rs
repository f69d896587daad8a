//! The engine for this machine.
//!
//! [`LocalEngine`] resolves a job into a plan once and cuts its input into splits. It runs a map
//! task per split and then a reduce task per partition, as many at once as cores and memory allow.
//! What mappers write goes through the `shuffle` crate, and the parts appear together, by one
//! rename. Code on top of the engine can change how it runs a job through [`Hooks`].
//!
//! Each module imports only from the rows below its own:
//!
//! | Modules | Job |
//! | --- | --- |
//! | `engine`, `run` | One job from start to finish |
//! | `phases`, `division`, `schedule`, `rerun` | Its tasks, on the cores |
//! | `task` | One attempt at a map or reduce task |
//! | `capabilities` | The work that the job's commands let the engine skip |
//! | `plan`, `workspace`, `folders`, `assembly` | The job's checked settings, and its temporary files |
//! | `input`, `process`, `program` | Splits and their records, and child processes |
//! | `settings`, `hooks`, `budget`, `slots` | What the caller chooses |
//! | `streaming` | Hadoop's rules for keys and values, and its Java classes |
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod assembly;
mod budget;
mod capabilities;
mod division;
mod engine;
mod folders;
mod hooks;
mod input;
mod names;
mod phases;
mod plan;
mod process;
mod program;
mod quota;
mod rerun;
mod run;
mod schedule;
mod settings;
mod slots;
mod streaming;
mod task;
mod workspace;

pub use engine::LocalEngine;
pub use hooks::{FailedTask, HeldPair, Hooks, Record, RunStage, WriteInput};
pub use names::shown;
pub use settings::{PlayedCluster, Settings, TaskOrder};
pub use streaming::Role;
pub use task::CommandFailed;
