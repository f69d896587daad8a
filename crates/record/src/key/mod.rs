//! Keys on the wire: an order-preserving encoding of any typed columns as one field.
//!
//! Keys sort as bytes just as their columns sort by value, so the shuffle needs no comparator. The
//! idea is that of FoundationDB's tuples, but the bytes are text, as Streaming requires:
//!
//! ```text
//! Oslo, 12.5   ->   O s l o 0x0B \ 1 2 5
//!                   text         number: a byte for its sign and size, and then its digits
//! ```
//!
//! No byte of a key is a tab, a line break or anything below them. So the tab after a key, and the
//! [`SEPARATOR`] between its columns, sort before whatever a longer key has in their place, and
//! `LC_ALL=C sort` agrees with Hadoop. A missing value is an empty column, and so sorts first.

mod number;
mod text;

pub use number::{push_number, read_number, write_count};
pub(crate) use text::{ESCAPED, count_escaped, is_plain};
pub use text::{
    SEPARATOR, from_text, push_as_text, push_columns, push_start, push_text, push_text_descending,
    read_text_descending, split_columns, to_row, to_text,
};
