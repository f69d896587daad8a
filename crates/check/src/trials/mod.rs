//! Runs the jobs under check on the sample, again and again, each time with one change.

pub mod changes;
mod engine;
mod environment;
mod hooks;
mod laboratory;
mod seen;
mod setting;
mod unshipped;

pub use environment::Variable;
pub use hooks::Trial;
pub use laboratory::{Attempt, Laboratory, Rehearsal, Subject};
pub use seen::{Seen, SeenJob};
pub use setting::Variation;
