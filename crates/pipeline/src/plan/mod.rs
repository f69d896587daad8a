//! A pipeline for one call: the values of its names, the steps that may run, and their jobs.
//!
//! Running and explaining both start from a [`Plan`]. Each takes a copy of its [`Scope`], and adds
//! to it the outputs and counters of the jobs: real ones in a run, and variables in a script.

mod compression;
mod fill;
mod lets;
mod local_command;
mod lower;
mod planned;
mod request;
mod schedule;
mod scope;

pub use compression::{compresses, expanded};
pub use fill::{holds, text};
pub use local_command::{ensure_found, print_command, process};
pub use lower::{find_inputs, input_items, words_after_env};
pub use planned::{Plan, rounds};
pub use request::{Options, Request};
pub use schedule::{Turn, is_wanted};
pub use scope::{Scope, Value};
