//! What is known about a table, as plain values. Nothing here reads a row.

pub mod column;
pub mod description;
pub mod encoding;
pub mod format;
pub mod names;
pub mod notation;
pub mod stored;
pub mod values;
