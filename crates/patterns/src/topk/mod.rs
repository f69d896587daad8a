//! Top k: the k rows with the largest value in a column, best first.
//!
//! This is heap selection on both sides of the shuffle, the "top ten" of Miner and Shook's
//! *MapReduce Design Patterns*. Each mapper keeps its best k rows in a heap. The shuffle sorts
//! those, so the combiner and the one reducer need only pass on the first k lines.
//!
//! ```text
//! <key of the column><separator><row, escaped like a text key>
//! ```
//!
//! The key is written so that the best value sorts first. The whole line is one field, so under
//! any of Hadoop's flags a tie goes to the row whose bytes sort first.
//!
//! With `--per`, each group has a heap, and each line [follows its group](crate::shared::best_of_each).

mod flags;
mod line;
mod map;
mod plan;
mod reduce;

use std::process::ExitCode;

use crate::shared::role::{self, run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-topk`.
pub type Role = role::Role<Flags>;

/// The whole `main` of `mr-topk`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Combine(flags) => run_task(|input, output| reduce::combine(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
