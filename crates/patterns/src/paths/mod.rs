//! Shortest paths from one node: the least number of edges, or the least sum of their weights.
//!
//! A graph that fits is searched by one reducer, breadth first or by Dijkstra's algorithm. Any other
//! takes a job for each step of the parallel breadth-first search in chapter 5 of Lin and Dyer,
//! *Data-Intensive Text Processing with MapReduce*. With weights, that is Bellman and Ford's algorithm.
//!
//! A long path would take as many rounds as it has edges. So once the rest of the graph fits, or
//! after a set number of rounds, one reducer [finishes](finish) with Dijkstra's algorithm. It keeps
//! on disk what it has no room for.
//!
//! The rounds pass these [lines](crate::shared::graph::lines), which sort in this order. Distances and
//! weights are [keys](record::key), so a node's least distance comes first, and an old one wins a tie.
//!
//! ```text
//! =node<TAB>Ddistance                        its edges have been followed from this distance
//! =node<TAB>Ddistance<TAB>new                a path of this length has just reached it
//! =node<TAB>Etarget<TAB>weight<TAB>target... some of its edges
//! ```

mod finish;
mod flags;
mod in_memory;
mod plan;
mod queue;
mod radix_heap;
mod round;
mod state;
mod tape;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-paths`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Turn the input into packets of numbered edges
    Map(Flags),
    /// As the only reducer: search the graph of those packets in memory
    Reduce(Flags),
    /// For a larger graph: turn the input into a line for each edge, and one for the start
    Edges(Flags),
    /// The reducer of a round: follow the edges of each node that has come nearer
    Relax(flags::Weight),
    /// As the only reducer after the last round: find the distances that are still open
    Finish,
    /// As a mapper: keep only the lines with distances
    Distances,
    /// Turn those lines, sorted, into the result
    Rows(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-paths`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(in_memory::map, flags),
        Role::Reduce(flags) => run_task(|input, output| in_memory::reduce(flags, input, output)),
        Role::Edges(flags) => run_mapper(round::map_edges, flags),
        Role::Relax(weight) => run_task(|input, output| round::relax(weight, input, output)),
        Role::Finish => run_task(finish::finish),
        Role::Distances => run_task(round::map_distances),
        Role::Rows(flags) => run_task(|input, output| round::rows(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
