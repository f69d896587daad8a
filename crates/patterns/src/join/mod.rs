//! Joins of two tables on a key. A row of the result is the left row and then the right row,
//! or the columns of both that `--select` names. Each side then carries only its own of those.
//!
//! The strategies are those of Blanas and others, *A Comparison of Join Algorithms for Log
//! Processing in MapReduce*. The plan picks one, and calls one of the sides the small one.
//!
//! - In the [`replicated`] join, each mapper holds the small side in a hash table and the other
//!   side streams past it. Nothing is shuffled.
//! - In the [`repartition`] join, both sides are shuffled by key and meet in the reducers.
//! - A semi-join reduction goes before a repartition join. Its mappers get the small side's keys,
//!   or a Bloom filter of them, and drop the other side's rows that cannot match.
//!
//! An earlier job makes the [`summary`] of the small side that the first and the last need. The
//! repartition join has these lines on the wire, and `repartition/wire.rs` has their details:
//!
//! ```text
//! key<TAB>1row    a right row
//! key<TAB>2row    a left row
//! ```

mod flags;
mod hash_table;
mod kind;
mod picking;
mod plan;
mod repartition;
mod replicated;
mod result;
mod rows;
mod selection;
mod shape;
mod splice;
mod strategy;
mod summary;

use std::process::ExitCode;

use crate::shared::role::{run_mapper, run_on_user_data, run_task};
use flags::{BloomFlags, Flags, MapFlags, PlanFlags, ReplicatedFlags};

/// The subcommands of `mr-join`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Tag each row with its key and its side
    Map(MapFlags),
    /// Join sorted tagged rows
    Reduce(Flags),
    /// Write the small side for `replicated` to hold
    Small(Flags),
    /// Join the other side with that, in a mapper alone
    Replicated(ReplicatedFlags),
    /// Write the small side's keys, for `map --keys`
    Keys(Flags),
    /// Sketch the number of those keys, for `mr-bloom total`
    Count(Flags),
    /// Write a filter of them, for `mr-bloom or` and then `map --bloom`
    Bloom(BloomFlags),
    /// For a pipeline's `let`: probe both sides and pick a strategy
    Plan(PlanFlags),
}

/// The whole `main` of `mr-join`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => {
            run_on_user_data(|input, output| repartition::map(flags, input, output))
        }
        Role::Reduce(flags) => run_task(|input, output| repartition::reduce(flags, input, output)),
        Role::Small(flags) => run_mapper(summary::rows, flags),
        Role::Replicated(flags) => run_mapper(replicated::map, flags),
        Role::Keys(flags) => run_mapper(summary::keys, flags),
        Role::Count(flags) => run_mapper(summary::count, flags),
        Role::Bloom(flags) => run_mapper(summary::bloom, flags),
        Role::Plan(flags) => plan::run(flags),
    }
}
