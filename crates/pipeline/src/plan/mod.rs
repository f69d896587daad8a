//! A pipeline for one call: the values of its names, the steps that may run, and their jobs.
//!
//! Running and explaining both start from a [`Plan`]. Each takes a copy of its scope, and adds
//! to it the outputs and counters of the jobs: real ones in a run, and variables in a script.

mod compression;
mod let_command;
mod lets;
mod local_command;
mod lower;
mod name_tables;
mod passes;
mod planned;
mod request;
mod schedule;
mod shuffle;
mod until;

pub use compression::{compresses, expanded};
pub use local_command::{ensure_found, print_command, process};
pub use lower::{find_inputs, input_items, words_after_env};
pub use planned::{Plan, rounds};
pub use request::{Options, Request};
pub use schedule::{Schedule, Turn, is_wanted, is_wanted_in_round};
pub use shuffle::WHOLE_LINE;
pub use until::UntilCounter;
