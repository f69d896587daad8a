//! Connected components: for each node, the first node of all that it is connected to.
//!
//! Each mapper keeps only the edges that join two of its trees, which is the filtering of Lattanzi
//! and others (2011). If the nodes fit in memory, one reducer then finishes by union-find.
//!
//! Otherwise the graph goes through rounds of large-star and small-star, from Kiveris and others,
//! *Connected Components in MapReduce and Beyond* (2014). Those turn each component into a star
//! around its first node. A *leaf* is a node whose only neighbour comes before it, and the *core* is
//! the edges of all other nodes. As soon as the core fits in memory, union-find finishes that.
//!
//! An edge is a [line](crate::shared::graph::lines) `=node<TAB>neighbour`. A node that has no
//! neighbour has an edge to itself.

mod core;
mod forest;
mod in_memory;
mod plan;
mod stars;

use std::process::ExitCode;

use crate::shared::graph::flags::EdgeFlags;
use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};

/// The subcommands of `mr-components`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Turn the input into packets of numbered edges
    Map(EdgeFlags),
    /// As the only reducer: find the components of those packets in memory
    Reduce(EdgeFlags),
    /// For a larger graph: turn the input into a line for each edge of a spanning forest
    Forest(EdgeFlags),
    /// As a mapper: write each such edge in both directions
    Mirror,
    /// As the reducer of those: link each node's later neighbours to its first
    LargeStar,
    /// As the reducer of its lines: link each node and its earlier neighbours to the first of them
    SmallStar,
    /// As the reducer of `mirror` after the last round: part the leaves from the core
    Peel,
    /// Turn the core into packets
    Pack,
    /// As the only reducer: find the components of the core in memory
    Core,
    /// As a mapper of the lines of `peel`: give each node its component
    Label(core::Flags),
    /// Turn those lines, sorted, into the result
    Rows(EdgeFlags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<EdgeFlags>),
}

/// The whole `main` of `mr-components`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(in_memory::map, flags),
        Role::Reduce(flags) => run_task(|input, output| in_memory::reduce(flags, input, output)),
        Role::Forest(flags) => run_mapper(stars::map_forest, flags),
        Role::Mirror => run_task(stars::mirror),
        Role::LargeStar => run_task(stars::large_star),
        Role::SmallStar => run_task(stars::small_star),
        Role::Peel => run_task(core::peel),
        Role::Pack => run_task(core::pack),
        Role::Core => run_task(core::solve),
        Role::Label(flags) => run_task(|input, output| core::label(flags, input, output)),
        Role::Rows(flags) => run_task(|input, output| core::rows(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
