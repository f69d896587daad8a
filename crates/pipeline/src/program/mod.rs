//! From pipelines that call each other to one flat list of jobs.
//!
//! A [`Chain`] from the command line and a file with `run:` steps are both inlined into a
//! [`Program`]. All that plans, runs or explains jobs sees only that, and so takes a chain as it
//! takes a single pipeline.

mod binding;
mod chain;
mod flat;
mod frame;
mod inliner;
mod transcript;
mod unit;
mod yaml;

pub use binding::result_word;
pub use chain::{Chain, Link};
pub use flat::{Program, StepResult};
pub use inliner::Delivery;
pub use transcript::Transcript;
pub use unit::Unit;
