//! `mr-partition`: the partitioner of the sample sort as a tool, with Hadoop's hash beside it.
//!
//! `sample` and `cuts` are the mapper and the reducer of the job that finds a sort's cuts. `range`
//! and `hash` assign each row to a bucket, and do not sort. They either write the rows into a
//! folder with a part for each bucket, or as lines for a shuffle:
//!
//! ```text
//! label<TAB>row
//! ```
//!
//! The [sample sort](crate::shared::sample_sort) says what a cut, a bucket and a label are.

mod assign;
mod flags;
mod folder;

use std::process::ExitCode;

use crate::shared::role::{run_mapper, run_task};
use crate::shared::sample_sort::buckets::Buckets;
use crate::shared::sample_sort::sampling::{choose_cuts, thin};
use crate::sort::flags::Flags;
use crate::sort::map;
use flags::{HashFlags, RangeFlags};

#[derive(clap::Subcommand)]
pub enum Role {
    /// Take a sample of the rows, as a mapper
    Sample(Flags),
    /// Thin sorted samples, keeping their form; may run any number of times
    Thin(Buckets),
    /// Turn sorted samples into the cuts between buckets, as the one reducer
    Cuts(Buckets),
    /// Label each row with the bucket of its range
    Range(RangeFlags),
    /// Label each row with the reducer that Hadoop's default partitioner gives it
    Hash(HashFlags),
}

/// The whole `main` of `mr-partition`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Sample(flags) => run_mapper(map::sample, flags),
        Role::Thin(buckets) => run_task(|input, output| thin(buckets, input, output)),
        Role::Cuts(buckets) => run_task(|input, output| choose_cuts(buckets, input, output)),
        Role::Range(flags) => run_mapper(assign::by_range, flags),
        Role::Hash(flags) => run_mapper(assign::by_hash, flags),
    }
}
