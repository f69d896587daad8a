//! Group by: aggregates of the rows that share a key.
//!
//! This is hash aggregation with the in-mapper combining of Lin and Dyer, *Data-Intensive Text
//! Processing with MapReduce*. A mapper keeps a partial state of each aggregate for each group,
//! such as a count and a sum for a mean. The reducer merges a group's states and finishes them.
//!
//! An exact count of distinct values has no state of bounded size, and nor has a median or the like.
//! Their values go through the shuffle in packets, so two kinds of line are on the wire:
//!
//! ```text
//! key<TAB>=state<TAB>state...   the partial state of every aggregate that has one
//! key<TAB>#index<TAB>packet     some values for the aggregate at this index of --agg
//! ```
//!
//! The lines of a key may reach the reducer in any order, so the job also works under Hadoop's
//! default flags, which sort by the key alone.

mod accumulator;
mod aggregate;
mod distinct;
mod flags;
mod function;
mod group_table;
mod map;
mod ordered;
mod plan;
mod reduce;
mod seen;
pub(crate) mod states;
mod values;
mod wire;

use std::process::ExitCode;

pub(crate) use aggregate::Aggregates;

use crate::shared::role::{self, run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-groupby`.
pub type Role = role::Role<Flags>;

/// The whole `main` of `mr-groupby`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Combine(flags) => run_task(|input, output| reduce::combine(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
