//! Bloom filters, which `mr-bloom` builds and which filters and joins test keys against.
//!
//! A Bloom filter (Bloom, 1970) is an array of bits. Each key sets a few of them, chosen by its
//! hash. A key whose bits are not all set is certainly not in the filter.
//!
//! The [`Size`] flags give a [`Shape`], which says which bits a key has. A [`Builder`] sets them
//! and gives a [`Filter`], which is [`stored`] as lines of text. If the user gives no
//! [`capacity`], a job estimates it first.

mod builder;
pub mod capacity;
pub mod filter;
mod shape;
mod size;
pub mod stored;

pub use builder::Builder;
pub use filter::Filter;
pub use shape::Shape;
pub use size::{Size, parse_rate};
