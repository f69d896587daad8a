//! From the text of a flag and the layout of a table to typed operands.

mod checker;
mod condition;
mod derivation;
mod short_test;

pub use checker::{Checker, Scope};
pub use condition::{Condition, Meaning};
pub use derivation::Derivation;
