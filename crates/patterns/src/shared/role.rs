//! The roles of an executable whose job has a combiner. All roles take the same flags.

use super::plan::Planning;

/// The roles of a pattern over records.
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
