//! The one sort: an external merge sort that knows nothing of processes or of Hadoop.
//!
//! A [`Record`] is bytes, the first of which are its key. A [`Sorter`] takes records with their
//! partition until it is full, and then spills them, through a combiner if the caller has one,
//! as a sorted [`Run`]. A [`Store`] keeps runs in memory while its budget lasts, and on disk after
//! that. [`merge`] streams one partition of many runs in key order.
//!
//! Records with equal keys leave in the order of their runs, and within a run in the order they
//! came. So the output is the same however often the sort spilled.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod buffer;
mod external;
mod merge;
mod radix;
mod reader;
mod record;
mod sorter;
mod store;
mod tournament;

pub use buffer::Sorted;
pub use external::ExternalSort;
pub use merge::{Merged, merge};
pub use radix::Radix;
pub use record::Record;
pub use sorter::Sorter;
pub use store::{Run, RunWriter, Segment, Store, by_partition};
pub use tournament::{Cursor, Tournament};

/// The most partitions that a [`Sorter`] tells apart.
pub const MAX_PARTITIONS: u32 = 1 << 24;
