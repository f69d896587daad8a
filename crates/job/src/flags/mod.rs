//! A job as the flags of `hadoop jar hadoop-streaming.jar`.

mod options;
mod parse;
mod print;
mod xml;

pub use parse::{Parsed, parse};
pub use print::print;
