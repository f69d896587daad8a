//! From the bytes of a task's input to batches of rows, and from rows to fields and keys.
//!
//! ```text
//! source -> block -> scan, formats -> batch -> arranger -> sieve -> rows -> field, keys -> pattern
//! ```
//!
//! The [`reader`] drives that path. Its [`layout`] says which fields the parser must cut, and its
//! [`progress`] what becomes of a bad row. To read the code from the leaves, start at [`edges`].

pub mod arranger;
pub mod bad_row;
pub mod batch;
pub mod column_type;
pub mod condition;
pub mod copying;
pub mod edges;
pub mod field;
pub mod filter;
pub mod formats;
pub mod header;
pub mod hints;
pub mod input_names;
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
pub mod source;
pub mod spelling;
pub mod time_keys;
