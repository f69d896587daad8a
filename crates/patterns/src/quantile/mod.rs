//! The k-th value, the median and quantiles, found exactly and without a total sort.
//!
//! The algorithm is selection in several passes, after Munro and Paterson (1980). Each round
//! narrows down where the value of each wanted rank lies, until only one value is left.
//!
//! A mapper sorts one buffer of values at a time, and sends a few thousand of them as *pivots*.
//! Each pivot has two counts, which the combiner and the reducer add up over all buffers:
//!
//! ```text
//! <TAB>values<TAB>values           the number of values in all, which sorts first
//! pivot<TAB>certain<TAB>possible   the steps by which two running totals rise at this pivot
//! ```
//!
//! The running totals are a lower and an upper bound on the number of values up to a pivot. From
//! them the one reducer knows between which two pivots each wanted rank lies. If the two are the
//! same, that is the answer. Otherwise they are the ends of a *window*, and the reducer writes a
//! line for each wanted rank:
//!
//! ```text
//! between<TAB>low<TAB>high
//! ```
//!
//! The next round's mappers read these lines, and only count the values outside the windows. About
//! one value in 2,000 lies inside. No rank is ever estimated.

mod buffer;
mod combine;
mod counts;
mod flags;
mod map;
mod pivots;
mod plan;
mod reduce;
mod window;

use std::process::ExitCode;

use crate::shared::role::{self, run_mapper, run_task};
use flags::Flags;

/// The subcommands of `mr-quantile`.
pub type Role = role::Role<Flags>;

/// The whole `main` of `mr-quantile`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_mapper(map::map, flags),
        Role::Combine(_) => run_task(combine::combine),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
