//! Users' data: formats, columns, exact numbers, times, and keys that sort as their values do.
//!
//! The [`Reading`] flags say how a table is written; [`probe`] guesses those that the user leaves
//! out. A [`Reader`] then cuts blocks of input into [`Row`]s, whatever the format, and drops those
//! that fail a condition. A [`Column`], as the user names it, is bound to a [`Field`], which reads
//! one value of each row. A [`Key`] writes fields as the one wire field that built-in jobs shuffle.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod batch;
mod column;
mod condition;
mod description;
mod field;
mod formats;
mod header;
pub mod key;
mod key_columns;
mod keys;
mod layout;
mod location;
mod names;
mod number;
pub mod probe;
mod progress;
mod reader;
mod reading;
mod rows;
pub mod scan;
mod sieve;
mod time;

pub use column::{Column, Columns, Kind, split_list};
pub use description::Description;
pub use field::{Escape, Field, Type};
pub use key_columns::Key;
pub use keys::{Keys, Spans};
pub use layout::Layout;
pub use location::names_of_input;
pub use names::{Escaped, Names};
pub use number::{Compact, Decimal, Plain, parse_count, push_count};
pub use progress::BAD_ROWS;
pub use reader::{Files, Reader};
pub use reading::{Format, Reading};
pub use rows::{BATCH, Row, Rows, Span};
