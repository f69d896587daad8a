//! Filter: some of the rows, and some of their columns, in the order of the input.
//!
//! This is selection and projection, or the filtering and Bloom filtering patterns of Miner and
//! Shook, *MapReduce Design Patterns*. It is a mapper alone, so nothing is on the wire: the mapper
//! writes the rows of the result.

mod flags;
mod map;
mod plan;
mod printing;

use std::process::ExitCode;

use clap::builder::Resettable;

use crate::shared::plan::Planning;
use crate::shared::role::run_mapper;
use flags::Flags;

/// The subcommands of `mr-filter`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Write the rows that match, in their order
    Map(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    // A plan only checks that the key's columns exist, so it needs no set to look them up in.
    #[command(mut_arg("key", |key| key.requires(Resettable::Reset)))]
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-filter`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
