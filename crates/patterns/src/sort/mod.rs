//! Total sort: the parts of the result, in name order, are one sorted sequence of rows.
//!
//! It is a [sample sort](crate::shared::sample_sort), whose introduction explains the words that are
//! used here. One more is a *lone number*: a row that is printed as one number and nothing else, and
//! that travels as a word.
//!
//! The cuts come from `--range`, or from an earlier job that runs [`partition`].

mod cuts;
mod flags;
mod item;
mod lone_numbers;
mod map;
pub mod partition;
mod plan;
mod reduce;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

#[derive(clap::Subcommand)]
pub enum Role {
    /// Label rows with their bucket
    Map(Flags),
    /// Turn sorted labelled lines into sorted rows
    Reduce(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-sort`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        // The reducer accepts the mapper's flags, but its input tells it all that it needs.
        Role::Reduce(_) => run_task(reduce::reduce),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
