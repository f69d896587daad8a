//! Hadoop Streaming's rules for keys and values, oddities and all.
//!
//! Each type here is resolved once from a job's properties, and has a default variant under which
//! a line passes through untouched. Only a job that asks for more pays for it.

mod aggregate;
mod classes;
mod flow;
mod java;
mod key_fields;
mod order;
mod pair;
mod partitioner;
mod selection;
mod stage;
mod support;

pub use classes::{Class, Role, Step};
pub use flow::{Input, Output};
pub use order::Order;
pub use pair::{Cut, Join, Pair, PairExt};
pub use partitioner::Partitioner;
pub use stage::Stage;
pub use support::{check_types, output_codec, refuse_unsupported, unknown_class};
