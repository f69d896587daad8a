//! The two ends of a pipeline over records, which make up `mr-table`.
//!
//! Before the first job, [`probe`] describes the input for commands that have no plan of their own,
//! and [`declare`] describes a result alone.
//! After the last job, [`print`](mod@print) turns the parts of the result into one table: it merges
//! them if each is sorted, puts the header on top, and converts the rows to the format asked for.
//! Where no merge is needed, the last tasks mostly print in its place. Only [`convert`] runs as a task.

pub mod convert;
pub mod declare;
mod display;
pub mod functions;
mod merge;
pub mod print;
pub mod probe;
mod rows;
