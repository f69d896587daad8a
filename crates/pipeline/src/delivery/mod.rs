//! What becomes of a job's output: it is printed, committed to the folder of `-o`, or copied for
//! `--keep`. Nothing here knows how the output was made.

mod destination;
mod keep;
mod output;
mod print;

pub use destination::Destination;
pub use keep::Keeper;
pub use output::{Output, SmallFile, compress_parts};
pub use print::{print_parts, print_through};
