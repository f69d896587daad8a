//! From rows to the text that the user asks for with `--to`.
//!
//! A [`Printer`] is made from the description of a result. A task that has its rows cut into fields
//! gives it those, and anything else gives it the lines that a part would hold.

mod csv;
mod json;
mod printer;

pub use printer::{Printer, Target};
