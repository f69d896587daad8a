//! The usual roles of an executable, and the way to run a mapper over records.

use std::process::ExitCode;

use anyhow::Result;
use protocol::{Input, Output};

use super::plan::Planning;

/// The roles of a pattern over records whose job has a combiner. All take the same flags.
#[derive(clap::Subcommand)]
pub enum Role<Flags: clap::Args> {
    /// Turn the input into keyed lines
    Map(Flags),
    /// Shrink sorted keyed lines, keeping their form; may run any number of times
    Combine(Flags),
    /// Turn sorted keyed lines into the result
    Reduce(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The roles of a pattern over plain text, which has no table to probe.
#[derive(clap::Subcommand)]
pub enum TextRole<Flags: clap::Args> {
    /// Turn the input into keyed lines
    Map(Flags),
    /// Shrink sorted keyed lines, keeping their form; may run any number of times
    Combine(Flags),
    /// Turn sorted keyed lines into the result
    Reduce(Flags),
}

/// The whole `main` of a mapper that reads records.
///
/// A reader usually takes all the files that share a task. If each file names its own columns, it
/// takes only one, and `map` runs again for the next, as if that were a task of its own.
pub fn run_mapper<Flags>(
    map: fn(&Flags, &mut Input, &mut Output) -> Result<()>,
    flags: &Flags,
) -> ExitCode {
    protocol::run(|input, output| {
        map(flags, input, output)?;
        while input.next_file() {
            map(flags, input, output)?;
        }
        anyhow::Ok(())
    })
}
