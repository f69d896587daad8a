//! PageRank: the share of its time that a random surfer spends at each node.
//!
//! The ranks are those of Brin and Page, found by power iteration. A graph that fits is ranked by
//! one reducer. Any other takes a job for each iteration, as in chapter 5 of Lin and Dyer,
//! *Data-Intensive Text Processing with MapReduce*. Both ways use the same [`arithmetic`] on whole
//! numbers, and so give the same bytes.
//!
//! The rounds pass these [lines](crate::shared::graph::lines), which sort in this order:
//!
//! ```text
//! =node<TAB>Ddegree<TAB>rank            the number of its edges out, and its rank
//! =node<TAB>Iinflow                     some of the rank that flows to it; only on the wire
//! =node<TAB>Lshare<TAB>target<TAB>...   some of its edges, and the rank that flows along each
//! ```

mod arithmetic;
mod flags;
mod in_memory;
mod links;
mod plan;
mod ranking;
mod round;
mod state;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-pagerank`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Turn the input into packets of numbered edges
    Map(Flags),
    /// As the only reducer: rank the graph of those packets in memory
    Reduce(Flags),
    /// For a larger graph: turn the input into a line for each edge
    Edges(Flags),
    /// Turn those lines, sorted, into a list for each node
    Links,
    /// Turn such lists into packets, if they would fit after all
    Pack,
    /// The mapper of a round: send each node's rank along its edges
    Send,
    /// The reducer of a round: give each node its new rank
    Receive(round::Flags),
    /// After the last round: turn the lists into lines that sort by rank
    Order,
    /// Turn those lines, sorted, into the result
    Rows(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-pagerank`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(in_memory::map, flags),
        Role::Reduce(flags) => run_task(|input, output| in_memory::reduce(flags, input, output)),
        Role::Edges(flags) => run_mapper(links::map, flags),
        Role::Links => run_task(links::reduce),
        Role::Pack => run_task(in_memory::map_lists),
        Role::Send => run_task(round::send),
        Role::Receive(flags) => run_task(|input, output| round::receive(flags, input, output)),
        Role::Order => run_task(ranking::map),
        Role::Rows(flags) => run_task(|input, output| ranking::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
