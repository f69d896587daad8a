//! Two tools that run a job's commands more than once, to learn something about them.
//!
//! [`run`] is `tabmill check`, which asks whether a job would give the same answer on a cluster.
//! [`on_failure`] is `--find-bad-record`, which asks what in its input makes a command fail. Both
//! sit on top of the local engine, and reach into it only through `local::Hooks`.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod answer;
mod bad_record;
mod changes;
mod checker;
mod engine;
mod sample;
mod seen;
mod single_job;
mod trial;
mod unshipped;

pub use bad_record::on_failure;
pub use checker::{Subject, Verdict, run};
pub use single_job::run_job;
