//! Two tools that run a job's commands more than once, to learn something about them.
//!
//! [`run`] is `tabmill check`, which asks whether a job would give the same answer on a cluster.
//! [`on_failure`] is `--find-bad-record`, which asks what in its input makes a command fail. Both
//! sit on top of the local engine, and reach into it only through `local::Hooks`.
//!
//! Each module imports only from the rows below its own:
//!
//! | Modules | Job |
//! | --- | --- |
//! | `checker`, `single_job` | A check from start to finish |
//! | `comparer` | Each change in turn, and the finding that it leads to |
//! | `findings` | Which job is to blame, which bug is likely, and the words for that |
//! | `trials` | Runs of the jobs, each with one change |
//! | `experiments` | What a command does with a few chosen keys |
//! | `sample`, `rows`, `bad_record` | The input of a trial, its output, and the cause of its failure |
//! | `request` | What the caller chooses |
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod bad_record;
mod checker;
mod comparer;
mod experiments;
mod findings;
mod request;
mod rows;
mod sample;
mod single_job;
mod trials;

pub use bad_record::on_failure;
pub use checker::run;
pub use findings::Verdict;
pub use request::{Choices, Dialect, Kind, Request};
pub use single_job::run_job;
pub use trials::Rehearsal;
