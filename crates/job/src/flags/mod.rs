//! A job as the flags of `hadoop jar hadoop-streaming.jar`.
//!
//! [`parse`] reads a command line as Hadoop does, oddities included. [`print`] is its inverse.

mod files;
mod options;
mod parse;
mod print;
mod xml;

pub use files::{Files, NoFiles};
pub use parse::{Parsed, parse, parse_generic};
pub use print::{name_in_cache, print};
pub use xml::{Configuration, configuration_text};
