//! Hadoop Streaming's rules for keys and values.

mod pair;
mod partitioner;

pub use pair::{Cut, Join};
pub use partitioner::Partitioner;
