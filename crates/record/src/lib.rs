//! Users' data: columns, exact numbers, and keys whose bytes sort as their values do.
//!
//! A [`Column`] picks a field from a row, a [`Number`] reads it, and [`key`] writes fields as the
//! one wire field that built-in jobs shuffle. [`scan`] finds delimiters with vector instructions.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod column;
pub mod key;
mod location;
mod number;
pub mod scan;

pub use column::Column;
pub use location::locate;
pub use number::{BadNumber, Number, parse_count};
