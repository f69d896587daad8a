//! From a YAML pipeline to jobs, and their run from the first input to the printed rows.
//!
//! [`load`] reads and checks a [`Pipeline`]. Its parameters become [flags](Pipeline::flags), and
//! with the parsed flags it is a [`Link`] of a [`Chain`]. That is inlined into a [`Program`], whose
//! [`Call`] can be run on any `job::Engine` or explained.
//!
//! Each module imports only from those above it in this list:
//!
//! - `language` turns YAML into a checked pipeline, and touches no file or process.
//! - `values` holds what the names of a pipeline stand for, and fills them in.
//! - `program` inlines the steps of a chain, and those that run other pipelines.
//! - `staging` finds a call's input files, and makes them readable by an engine.
//! - `delivery` prints a job's output, commits it to a folder, or keeps a copy of it.
//! - `plan` runs the `let` commands of one call, and makes jobs of its steps.
//! - `run` runs those jobs on an engine, and `explain` writes them as a script or a graph.
//! - `call` takes a call through these stages.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod call;
mod delivery;
mod explain;
mod files;
mod language;
mod plan;
mod program;
mod run;
mod staging;
mod values;
mod wrong_call;

pub use call::Call;
pub use files::{load, yaml_of};
pub use language::{BUILT_IN, POSITIONAL, Pipeline, schema};
pub use plan::Options;
pub use program::{Chain, Delivery, Link, Program, Transcript, result_word};
pub use run::KeptRun;
pub use wrong_call::WrongCall;
