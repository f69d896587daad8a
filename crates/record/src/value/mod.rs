//! The values that a field can hold: pieces of text, exact numbers, and times.

pub mod comparison;
pub mod number;
pub mod span;
pub mod time;
