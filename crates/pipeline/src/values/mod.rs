//! The values of a pipeline's names, and the filling in of texts with them.

mod fill;
mod scope;

pub use fill::{FileWord, Filler, holds, text, under_own_name};
pub use scope::{Scope, Value};
