//! The values that a field can hold besides text: exact numbers, and times.

pub mod number;
pub mod time;
