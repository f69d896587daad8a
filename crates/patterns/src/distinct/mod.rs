//! Distinct: each row, key or word once, in order.
//!
//! This is the distinct pattern of Miner and Shook, *MapReduce Design Patterns*, with in-mapper
//! combining. A mapper keeps a set of the keys that it has seen, and so drops most of the repeats
//! in its split. The shuffle brings the remaining copies of a key together, and the reducer writes
//! one of them.
//!
//! A line on the wire is a [key](record::key) with no value:
//!
//! ```text
//! key
//! ```

mod flags;
mod map;
mod plan;
mod reduce;

use std::process::ExitCode;

use crate::shared::role::{self, run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-distinct`.
pub type Role = role::Role<Flags>;

/// The whole `main` of `mr-distinct`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Combine(_) => run_task(reduce::combine),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
