//! Total sort: the parts of the result, in name order, are one sorted sequence of rows.
//!
//! The algorithm is a sample sort (Frazer and McKellar, 1970), which is also how Hadoop's TeraSort
//! works. Splitters drawn from a sample divide the keys into ranges. Mappers send each row to the
//! range that holds it, and reducers sort the ranges one by one, so no final merge is needed.
//!
//! | Word | Meaning |
//! | --- | --- |
//! | item | A row's key followed by the row. Items sort as bytes, in the order wanted for rows. |
//! | cut | A splitter: an item at which one range ends and the next begins. |
//! | slice | The range of items between two neighbouring cuts. |
//! | bucket | The consecutive slices that go to one reducer, and so make up one part. |
//! | label | The first field of a line, which steers the line to its bucket's reducer. |
//! | packet | Rows of one slice that cross the shuffle together, as one line. |
//! | lone number | A row that is printed as one number and nothing else. It travels as a word. |
//!
//! A bucket has many slices, so that the reducer sorts pieces that fit the cache. Packets leave the
//! shuffle few lines to sort. A mapper that has no cuts, as in a pipe, writes each item as a line
//! of its own, and leaves all the sorting to the shuffle. These are the two kinds of line, which
//! the module `wire` explains:
//!
//! ```text
//! label<TAB><form><slice in hex><kind of packet><packet>
//! label<TAB><form>=item
//! ```
//!
//! The cuts come from `--range`, or from an earlier job that runs [`partition`].

mod cuts;
mod flags;
mod item;
mod label;
mod lone_numbers;
mod map;
mod packets;
pub mod partition;
mod plan;
mod reduce;
mod repeats;
mod search;
mod slice;
mod tree;
mod wire;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

#[derive(clap::Subcommand)]
pub enum Role {
    /// Label rows with their bucket
    Map(Flags),
    /// Turn sorted labelled lines into sorted rows
    Reduce(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-sort`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        // The reducer accepts the mapper's flags, but its input tells it all that it needs.
        Role::Reduce(_) => run_task(reduce::reduce),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
