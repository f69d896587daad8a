//! One attempt at a map task or a reduce task.
//!
//! ```text
//! split -> mapper -> sort buffer -> combiner -> runs        runs -> merge -> reducer -> part
//! ```
//!
//! `map` and `reduce` connect a stage to its input and its output. `stage` runs it, as a substitute
//! for a Java class or through `invocation` as a child process.

mod attempt;
pub mod environment;
mod failure;
mod feed;
mod held;
mod invocation;
pub mod map;
pub mod part;
pub mod reduce;
mod running_job;
mod split_input;
mod stage;

pub use attempt::Task;
pub use failure::CommandFailed;
pub use invocation::Invocation;
pub use reduce::Partition;
pub use running_job::{RunningJob, State};
pub use split_input::SplitInput;
