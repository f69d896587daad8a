//! Bloom filters as a tool: building one from a table, merging several, and testing rows.
//!
//! The filter itself is in [`crate::shared::bloom`]. To build one, each mapper fills a whole filter
//! with the keys of its split, and the reducer unites those by a bitwise or. The lines on the wire
//! are those of a stored filter, so the combiner and the reducer are the same command:
//!
//! ```text
//! chunk number<TAB>shape<TAB>bits<TAB>checksum
//! ```

mod flags;
mod inspect;
mod map;
mod merge;
mod plan;

use std::path::PathBuf;
use std::process::ExitCode;

use crate::shared::bloom::capacity;
use crate::shared::plan::Planning;
use crate::shared::role::run_mapper;
use flags::{Flags, TestFlags};

/// The subcommands of `mr-bloom`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Write a filter of the input's keys
    Map(Flags),
    /// Unite filters: those named, or else those on stdin, as combiner or reducer
    Or { filters: Vec<PathBuf> },
    /// Intersect filters
    And {
        #[arg(required = true)]
        filters: Vec<PathBuf>,
    },
    /// Pass the lines whose key may be in a filter
    Test(TestFlags),
    /// Print a filter's size, fill, and estimated keys and error rate
    Info { filter: Option<PathBuf> },
    /// A mapper that sketches the number of distinct keys
    Count(Flags),
    /// Unite such sketches, keeping their form; may run any number of times
    Subtotal,
    /// Its one reducer, which writes a capacity that holds them
    Total,
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-bloom`.
pub fn run(role: &Role) -> ExitCode {
    use protocol::{run, run_without_input};
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Or { filters } if filters.is_empty() => run(merge::unite_input),
        Role::Or { filters } => run_without_input(|output| merge::unite_files(filters, output)),
        Role::And { filters } => {
            run_without_input(|output| merge::intersect_files(filters, output))
        }
        Role::Test(flags) => run_mapper(inspect::test, flags),
        Role::Info { filter } => {
            run_without_input(|output| inspect::info(filter.as_deref(), output))
        }
        Role::Count(flags) => run_mapper(map::count, flags),
        Role::Subtotal => run(capacity::combine),
        Role::Total => run(capacity::total),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
