//! Window: each row with values that depend on the rows before and after it in its group.
//!
//! This is a secondary sort, done as a [sample sort](crate::shared::sample_sort) in which no group
//! is divided between two reducers. The rows of a group then stream past in order, and the reducer
//! keeps only those that a function can still reach.
//!
//! A share needs its group's sum before the first row. So the mappers send partial sums as items
//! that sort ahead of the rows, which is the order inversion of Lin and Dyer. [`item`] has the form
//! of both kinds of item.

mod added;
mod flags;
mod frame;
mod functions;
mod item;
mod map;
mod plan;
mod reduce;
mod routes;
mod rows;
mod sums;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-window`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Label rows with the reducer of their group
    Map(Flags),
    /// Turn sorted labelled lines into rows with the added columns
    Reduce(Flags),
    /// Take a sample of the rows, as a mapper for `mr-partition cuts`
    Sample(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-window`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Sample(flags) => run_mapper(map::sample, flags),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
