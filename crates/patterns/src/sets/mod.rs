//! Intersection and difference: the distinct keys of the left side that the right has, or lacks.
//!
//! These are the reduce-side set operations of Leskovec, Rajaraman and Ullman, *Mining of Massive
//! Datasets*, with in-mapper combining. A mapper drops the repeats in its split, and tags each key
//! with its side. The reducer sees which tags a key has, in whatever order they come.
//!
//! A line on the wire is a [key](record::key) and a tag. `row_key.rs` says how a whole row becomes
//! a key.
//!
//! ```text
//! key<TAB>L    the left side has this key
//! key<TAB>R    the right side has it
//! ```

mod flags;
mod map;
mod plan;
mod reduce;
mod row_key;
mod wire;

use std::process::ExitCode;

use crate::shared::role::{run_on_user_data, run_task};
use flags::{MapFlags, PlanFlags, ReduceFlags};

/// The subcommands of `mr-sets`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Tag each distinct key with its side
    Map(MapFlags),
    /// Turn sorted tagged keys into the result
    Reduce(ReduceFlags),
    /// For a pipeline's `let`: probe both sides, and describe the result
    Plan(PlanFlags),
}

/// The whole `main` of `mr-sets`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_on_user_data(|input, output| map::map(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(flags) => crate::shared::plan::run(|| plan::plan(flags)),
    }
}
