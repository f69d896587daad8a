//! Sample: N rows of all, or of each group, of which each is as likely as any other.
//!
//! This is bottom-k sampling: each row draws a *ticket*, and the N lowest tickets win. A ticket
//! follows from the seed, the row's bytes, and which of the copies of that row it is. So the sample
//! does not depend on the splits or on the order of the rows, and equal rows are drawn one by one.
//!
//! That takes the number of copies of a row, which no mapper knows. So there are three jobs:
//!
//! 1. `survey` and `total` find a lower bound on the size of each large group, and an upper bound
//!    on the copies of any row.
//! 2. `map` drops each row whose tickets must all be too high for a group of that size, and counts
//!    the copies of the others. `draw` adds up those counts, and keeps the lowest tickets in heaps.
//! 3. `reduce` takes the first N of each group from all those heaps.
//!
//! The first job only saves work, and the sample is the same without it. Both mappers write
//! [counted keys](crate::shared::bins). `draw` writes [these lines](crate::shared::best_of_each):
//!
//! ```text
//! =group<TAB><ticket in hex><row>
//! ```

mod flags;
mod map;
mod plan;
mod reduce;
mod survey;
mod tickets;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-sample`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Count the copies of each row that may be drawn
    Map(Flags),
    /// Its reducer, which keeps the N rows of each group that drew the lowest tickets in its part
    Draw(Flags),
    /// Take the first N of each group from all of those, once they are sorted
    Reduce(Flags),
    /// A mapper that measures the groups, so that `map` can drop most rows
    Survey(Flags),
    /// Its reducer, whose output is for `map --survey`
    Total(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-sample`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Draw(flags) => run_task(|input, output| reduce::draw(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Survey(flags) => run_mapper(survey::map, flags),
        Role::Total(flags) => run_task(|input, output| survey::total(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
