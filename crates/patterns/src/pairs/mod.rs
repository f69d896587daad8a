//! Pairs: in how many baskets each two items occur together.
//!
//! This is the "pairs" algorithm for co-occurrence of Lin and Dyer, *Data-Intensive Text Processing
//! with MapReduce*, with in-mapper combining. Their "stripes" shuffle less, but hold all partners of
//! an item in memory.
//!
//! The rows of a basket may lie anywhere in the input, so a first job gathers them. It sorts whole
//! lines, and so `pair` gets each basket's items in order. A second job adds up the counts of each
//! pair. Baskets and items are written as [keys](record::key):
//!
//! ```text
//! basket<TAB>item               from map to pair
//! =a<separator>b<TAB>count      from pair to reduce
//! ```

mod flags;
mod map;
mod pair;
mod plan;
mod reduce;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-pairs`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Write each basket with each of its items
    Map(Flags),
    /// Turn those lines, sorted, into pairs with partial counts
    Pair(Flags),
    /// Turn those lines, sorted, into the result
    Reduce(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-pairs`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Pair(flags) => run_task(|input, output| pair::pair(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
