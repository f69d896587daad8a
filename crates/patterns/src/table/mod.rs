//! The two ends of a pipeline over records, which make up `mr-table`.
//!
//! Before the first job, [`probe`] describes the input for commands that have no plan of their own.
//! After the last job, [`print`](mod@print) turns the parts of the result into one table: it merges
//! them if each is sorted, puts the header on top, and converts the rows to the format asked for.
//! Neither runs as a task. Where no merge is needed, the last tasks mostly print in its place.

pub mod functions;
mod merge;
pub mod print;
pub mod probe;
