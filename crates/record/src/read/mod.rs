//! From the bytes of a task's input to batches of rows, and from rows to fields and keys.

pub mod batch;
pub mod condition;
pub mod field;
pub mod formats;
pub mod header;
pub mod key_columns;
pub mod keys;
pub mod layout;
pub mod location;
pub mod progress;
pub mod reader;
pub mod reading;
pub mod rows;
pub mod scan;
pub mod sieve;
