//! A job's input: the files that it names, their splits, and the lines of each.

mod bounds;
mod feed;
mod splits;

pub use feed::feed;
pub use splits::{Split, splits};
