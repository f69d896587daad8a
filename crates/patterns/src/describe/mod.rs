//! Describe: a first look at a table, with a row for each of its columns.
//!
//! Each mapper keeps a [summary](summary::Summary) of every column. Summaries can be merged in any
//! order, so the one reducer only adds them up. It gets the number of all rows first, which is an
//! order inversion, and so knows how many values each column lacks:
//!
//! ```text
//! !rows<TAB>count
//! position<TAB>name<TAB>summary
//! ```
//!
//! A position is a text that sorts as the columns stand.

mod columns;
mod distinct;
mod flags;
mod map;
mod plan;
mod reading;
mod reduce;
mod remarks;
mod summary;

use std::process::ExitCode;

use crate::shared::role::{self, run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-describe`.
pub type Role = role::Role<Flags>;

/// The whole `main` of `mr-describe`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Combine(flags) => run_task(|input, output| reduce::combine(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
