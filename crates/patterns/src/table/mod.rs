//! The two ends of a pipeline over records: a look at its input, and the printing of its result.

mod convert;
mod merge;
pub mod print;
pub mod probe;
