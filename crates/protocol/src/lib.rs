//! Hadoop Streaming, seen from inside a task.
//!
//! A task reads lines from stdin, writes lines to stdout and reports on stderr. [`run`] sets
//! that up and hands over an [`Input`] and an [`Output`]. A mapper takes borrowed lines from the
//! [`LineReader`]; a reducer wraps it in [`Groups`], which streams the values of each key.
//! [`report`] sends counters and status, and [`task`] reads what the engine says about the task.
//! Nothing here allocates or checks UTF-8 per line.
//!
//! This executable works in a pipe, under `tabmill` and on a cluster:
//!
//! ```no_run
#![doc = include_str!("../examples/longest.rs")]
//! ```

mod allocator;
#[cfg(feature = "clap")]
#[doc(hidden)]
pub mod arguments;
pub mod capabilities;
#[doc(hidden)]
pub mod commit;
#[doc(hidden)]
pub mod compression;
mod conversion;
#[doc(hidden)]
pub mod frames;
mod groups;
pub mod hash;
mod heartbeat;
#[doc(hidden)]
pub mod java;
mod line_endings;
mod lines;
#[doc(hidden)]
pub mod listing;
mod output;
#[doc(hidden)]
pub mod prefetch;
#[doc(hidden)]
pub mod raw;
pub mod report;
mod run;
#[doc(hidden)]
pub mod runs;
mod search;
#[doc(hidden)]
pub mod sharing;
#[doc(hidden)]
pub mod starts;
#[doc(hidden)]
pub mod steps;
#[doc(hidden)]
pub mod stored;
#[doc(hidden)]
pub mod tally;
pub mod task;
#[doc(hidden)]
pub mod text;
mod variable;
#[doc(hidden)]
pub mod window;

pub use allocator::HugePages;
pub use groups::{Group, Groups, split_key};
pub use lines::{LineReader, MAX_LINE_BYTES};
pub use output::Output;
pub use run::{Input, run, run_without_input};

#[doc(hidden)]
pub use conversion::Convert;
#[doc(hidden)]
pub use line_endings::{BOM, count_lines, whole_lines};
