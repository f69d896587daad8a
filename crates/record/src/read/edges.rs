//! How a batch records where its rows and fields lie in the text.
//!
//! An edge is a position in the text. A field starts at one edge and ends one byte before the next,
//! since that byte is a delimiter. There are two arrangements, shown here for rows of two fields.
//!
//! In TSV the fields lie side by side, so their edges are **shared**. Each ends one field and
//! starts the next, even from one row to another:
//!
//! ```text
//! text      a  b  \t c  \n d  \t e  f  \n
//! position  0  1  2  3  4  5  6  7  8  9  10
//! edges     0        3     5     7        10
//! starts    0              2              4      the index in `edges` at which each row starts
//! ```
//!
//! In other formats there are quotes or keys between the fields, and a field that had to be decoded
//! lies after the block. So edges are **paired**, and a row's first pair is its whole line:
//!
//! ```text
//! text      "  a  "  ,  b  c  \n
//! position  0  1  2  3  4  5  6  7
//! edges     0, 7    1, 3    4, 7                 the line, `a` and `bc`
//! starts    0                      6
//! ```
//!
//! Pairs alone would do, but for TSV they would take twice the words, and a scan could not write
//! them straight from its masks.

use crate::value::span::Span;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Arrangement {
    #[default]
    Shared,
    Paired,
}

impl Arrangement {
    /// The number of edges that so many fields take up.
    #[inline(always)]
    pub fn edges_of(self, fields: usize) -> usize {
        // This multiplies by 1 or 2 without a branch.
        fields << usize::from(self == Arrangement::Paired)
    }

    /// The number of fields that take up so many edges.
    #[inline(always)]
    pub fn fields_of(self, edges: usize) -> usize {
        edges >> usize::from(self == Arrangement::Paired)
    }

    /// The number of edges that a row has before those of its first field.
    #[inline(always)]
    pub fn edges_before_fields(self) -> usize {
        match self {
            Arrangement::Shared => 0,
            Arrangement::Paired => 2,
        }
    }
}

/// Which field of each row is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// This is counted from 0.
    At(usize),
    /// The last field, however many the row has.
    Last,
}

/// The text between two edges, without the delimiter that ends it.
#[inline(always)]
pub fn between(edge: u32, next_edge: u32) -> Span {
    [edge, next_edge - 1]
}
