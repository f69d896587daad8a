//! The k most frequent keys with their counts, which are also known as heavy hitters.
//!
//! There are three ways to find them:
//!
//! - **Estimates, in one pass and fixed memory** (`map`, `combine`, `reduce`). Each mapper keeps a
//!   Count-Min sketch (Cormode and Muthukrishnan, 2005) and a heap of candidates. One reducer adds
//!   up the sketches and ranks all candidates.
//! - **Exact counts, at any size** (`count`, `best`, `finish`). This is a word count with a top k
//!   after it. The sketch can first name a *shortlist*, and counting only that often proves enough.
//!   With `--exact`, the sketch's job counts in tables, and ranks the keys itself if none gets full.
//! - **Exact counts, in one process** (`scan`), if the distinct keys fit in memory.
//!
//! [`per_group`] finds them within each group, always with exact counts.
//!
//! The sketch's mapper writes these lines, which sort in this order:
//!
//! ```text
//! !excess<TAB>1       without --exact: the count in a packet is a key's estimate less the floor
//! !floor<TAB>count    no key that is not a candidate has a higher count in this split
//! !rows<TAB>count     the number of rows
//! #NN<TAB>counters    a chunk of the sketch's counters
//! @BIN<TAB>packet     candidates, each with the count that it has outside the sketch
//! ```
//!
//! `count` writes only such packets. `best` writes *ranked lines*, of which the best sorts first:
//!
//! ```text
//! <count as a descending key><separator><key>
//! ```

pub(crate) mod counting_filter;
mod exact;
mod flags;
mod keys;
mod map;
mod merge;
mod per_group;
mod plan;
mod ranking;
mod reduce;
mod scan;
mod shortlist;
mod sketch;
mod wire;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_mapper, run_on_user_data, run_task};
use flags::Flags;

#[derive(clap::Subcommand)]
pub enum Role {
    /// Sketch the input in fixed memory
    Map(Flags),
    /// Merge sorted sketches; may run any number of times
    Combine(Flags),
    /// The same, but keep only as many candidates as one mapper does
    Merge(Flags),
    /// Write the K keys with the highest estimates, from one reducer
    Reduce(Flags),
    /// Count exactly, in this one process
    Scan(Flags),
    /// A mapper for exact counts
    Count(Flags),
    /// Its reducer, which ranks the K most frequent keys of its part
    Best(Flags),
    /// The one reducer that takes the first K of those
    Finish(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-frequent`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags)
        | Role::Combine(flags)
        | Role::Merge(flags)
        | Role::Reduce(flags)
        | Role::Scan(flags)
            if flags.has_groups() =>
        {
            protocol::run_without_input(|_| Err("--per needs the roles count, best and finish"))
        }
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Combine(_) => run_task(reduce::combine),
        Role::Merge(flags) => run_task(|input, output| merge::merge(flags, input, output)),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Scan(flags) => run_on_user_data(|input, output| scan::scan(flags, input, output)),
        Role::Count(flags) => run_mapper(exact::count, flags),
        Role::Best(flags) if flags.has_groups() => {
            run_task(|input, output| per_group::best(flags, input, output))
        }
        Role::Finish(flags) if flags.has_groups() => {
            run_task(|input, output| per_group::finish(flags, input, output))
        }
        Role::Best(flags) => run_task(|input, output| exact::best(flags, input, output)),
        Role::Finish(flags) => run_task(|input, output| exact::finish(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
