//! The MapReduce patterns: a module per algorithm, with its flags and its map, combine and reduce.
//!
//! Every mapper writes lines whose first field is a [`record::key`], so that sorting the lines as
//! bytes is the whole shuffle. Every combiner writes what it reads, and so may run any number of
//! times.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod best;
pub mod bloom;
mod combining;
pub mod distinct;
pub mod filter;
pub mod frequent;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod groupby;
mod hyperloglog;
pub mod index;
pub mod join;
mod membership;
mod memory;
pub mod quantile;
mod range;
mod side_file;
pub mod sort;
pub mod table;
pub mod topk;
pub mod wordcount;
mod words;

/// The roles of an executable whose job has a combiner. All take the same flags.
#[derive(clap::Subcommand)]
pub enum Role<Flags: clap::Args> {
    /// Turn the input into keyed lines
    Map(Flags),
    /// Shrink sorted keyed lines, keeping their form; may run any number of times
    Combine(Flags),
    /// Turn sorted keyed lines into the result
    Reduce(Flags),
}

impl<Flags: clap::Args> Role<Flags> {
    fn flags(&self) -> &Flags {
        let (Role::Map(flags) | Role::Combine(flags) | Role::Reduce(flags)) = self;
        flags
    }
}
