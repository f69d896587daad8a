//! Hadoop Streaming's rules for keys and values, oddities and all.
//!
//! ```text
//! a line -> PairParser -> Pair -> Partitioner, Order -> the shuffle -> Join -> a line
//! ```
//!
//! Each type here is resolved once from a job's properties, and has a default variant under which
//! a line passes through untouched. Only a job that asks for more pays for it.

mod aggregate;
mod classes;
mod flow;
pub mod java;
mod key_fields;
mod order;
mod pair;
mod partitioner;
mod role;
mod selection;
mod sort_key;
mod stage;
mod support;
mod types;

pub use classes::{Class, Worker};
pub use flow::{Input, Output};
pub use order::Order;
pub use pair::{Join, Pair, PairExt, PairParser};
pub use partitioner::Partitioner;
pub use role::Role;
pub use stage::Stage;
pub use support::{NULL_OUTPUT, output_codec, refuse_unsupported, unknown_class};
pub use types::check_types;
