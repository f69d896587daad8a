//! Bloom filters, which `mr-bloom` builds and which filters and joins test keys against.

pub mod capacity;
pub mod filter;
mod size;
pub mod stored;

pub use filter::{Builder, Filter, Shape};
pub use size::{Size, parse_rate};
