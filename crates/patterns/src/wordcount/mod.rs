//! Word count: how often each word of a text occurs.
//!
//! This is the first example of Dean and Ghemawat's MapReduce paper, with the in-mapper combining
//! of Lin and Dyer, *Data-Intensive Text Processing with MapReduce*. A mapper counts the words of
//! its split in a table, and the reducer adds up the counts of each word.
//!
//! The lines on the wire are those of Hadoop's own example, with the word as a
//! [key](record::key). Users' programs rely on them, so they must not change:
//!
//! ```text
//! word<TAB>count
//! ```
//!
//! With `--ngrams`, a run of words with spaces between them stands in place of the word.
//!
//! It has no plan, since plain text has no columns to describe.

mod flags;
mod map;
mod reduce;
mod window;

use std::process::ExitCode;

use crate::shared::role::{TextRole, run_on_user_data, run_task};
use flags::Flags;

/// The subcommands of `mr-wordcount`.
pub type Role = TextRole<Flags>;

/// The whole `main` of `mr-wordcount`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_on_user_data(|input, output| map::map(flags, input, output)),
        Role::Combine(_) => run_task(reduce::combine),
        Role::Reduce(_) => run_task(reduce::reduce),
    }
}
