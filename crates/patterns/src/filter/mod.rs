//! Filter: some of the rows, and some of their columns, in the order of the input.
//!
//! This is selection and projection, or the filtering and Bloom filtering patterns of Miner and
//! Shook, *MapReduce Design Patterns*. It is a mapper alone, so nothing is on the wire: the mapper
//! writes the rows of the result. Only `--limit` and the merging of sorted parts need a reducer,
//! which [`first`] describes.

mod first;
mod flags;
mod map;
mod plan;
mod printing;

use std::process::ExitCode;

use clap::builder::Resettable;

use crate::shared::plan::Planning;
use crate::shared::role::{run_on_user_data, run_task};
use flags::{Flags, Limit, MergeFlags, PlanFlags};

/// The subcommands of `mr-filter`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Write the rows that match, in their order
    Map(Flags),
    /// For --limit in a job: write the first rows that match, each after its place in the input
    First(Flags),
    /// The same for parts that are each sorted: a row's place is in their merged order
    Merge(MergeFlags),
    /// Keep the first of those lines as they are; may run any number of times
    Combine(Limit),
    /// Keep the first of those rows, in a single reducer
    Cut(Limit),
    /// For a pipeline's `let`: probe the input, and describe the result
    // A plan only checks that the key's columns exist, so it needs no set to look them up in.
    #[command(mut_arg("key", |key| key.requires(Resettable::Reset)))]
    Plan(Planning<PlanFlags>),
}

/// The whole `main` of `mr-filter`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_on_user_data(|input, output| map::map(flags, input, output)),
        Role::First(flags) => run_on_user_data(|input, output| first::map(flags, input, output)),
        Role::Merge(flags) => run_on_user_data(|input, output| first::merge(flags, input, output)),
        Role::Combine(limit) => protocol::run(|input, output| first::combine(limit, input, output)),
        Role::Cut(limit) => run_task(|input, output| first::reduce(limit, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
