//! The inverted index: the files that hold each word.
//!
//! A mapper writes each word of a file with that file's name. The shuffle sorts whole lines, so a
//! word's files reach the reducer in order, and it never has to hold or sort the list. Lin and
//! Dyer call this secondary sort value-to-key conversion, in *Data-Intensive Text Processing with
//! MapReduce*.
//!
//! The word and the name are both written as [keys](record::key):
//!
//! ```text
//! word<TAB>name
//! word<TAB>name<TAB>count    with --counts
//! ```
//!
//! It has no plan, since plain text has no columns to describe.

mod flags;
mod map;
mod reduce;

use std::process::ExitCode;

use crate::shared::role::{TextRole, run_on_user_data, run_task};
use flags::Flags;

/// The subcommands of `mr-index`.
pub type Role = TextRole<Flags>;

/// The whole `main` of `mr-index`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_on_user_data(|input, output| map::map(flags, input, output)),
        Role::Combine(_) => run_task(reduce::combine),
        Role::Reduce(flags) => run_task(|input, output| reduce::reduce(flags, input, output)),
    }
}
