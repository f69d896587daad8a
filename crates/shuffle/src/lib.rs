//! The one sort: an external merge sort that knows nothing of processes or of Hadoop.
//!
//! ```text
//! records -> sort buffer -> combiner -> run -+
//! records -> sort buffer -> combiner -> run -+-> merge -> one partition in key order
//! ```
//!
//! A [`Record`] is bytes, the first of which are its key. A [`Sorter`] takes records with their
//! partition until it is full, and then spills them, through a combiner if the caller has one,
//! as a sorted [`Run`]. A [`Store`] keeps runs in memory while its budget lasts, and on disk after
//! that. The part of a run that belongs to one partition is a [`Segment`], and [`merge()`] streams
//! the segments of a partition in key order. [`divide`] cuts them into ranges of keys, and
//! [`handover`] lets one process sort and another merge.
//!
//! Records with equal keys leave in the order of their runs, and within a run in the order they
//! came. So the output is the same however often the sort spilled.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod buffer;
mod entry;
mod external;
pub mod handover;
mod merge;
mod pages;
mod radix;
mod ranges;
mod reader;
mod record;
mod run;
mod sorter;
mod store;
mod ties;
mod tournament;
mod writer;

pub use buffer::{MAX_PARTITIONS, Sorted};
pub use external::ExternalSort;
pub use merge::{Merged, merge};
pub use radix::Radix;
pub use ranges::divide;
pub use record::Record;
pub use run::{Run, Segment, by_partition};
pub use sorter::Sorter;
pub use store::Store;
pub use tournament::{Cursor, Tournament};
pub use writer::RunWriter;
