//! From the text of a flag to a tree. Nothing here knows a table, a type or a function.
//!
//! The grammar is written with winnow. Apache's `sqlparser` was rejected because it reads whole
//! statements of many dialects, and adds over 4 MB to each executable.

mod grammar;
mod operands;
mod short_form;
mod tokens;
mod tree;

pub use grammar::{derivation, expression};
pub use short_form::ShortForm;
pub use tokens::written_as_operand;
pub use tree::{Expr, Form, Target};
