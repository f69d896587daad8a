//! From the text of a flag and the columns of a table to typed operands.

mod checker;
mod condition;
mod derivation;
mod short_test;
mod warnings;

pub use checker::{Checker, Scope};
pub use condition::{Condition, Meaning};
pub use derivation::Derivation;
