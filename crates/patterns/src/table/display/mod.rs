//! The forms of a result that are for people to read: a table, bars and Markdown.
//!
//! None of them holds the result. Each takes a first look at some rows or all, and then reads the
//! folder again to print it.

mod bars;
mod cells;
mod grid;
mod markdown;
mod text;
mod widths;

pub use grid::{Style, print as print_grid};
pub use markdown::print as print_markdown;
