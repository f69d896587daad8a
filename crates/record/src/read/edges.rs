//! How a batch records where its rows and fields lie in the text.
//!
//! An edge is a position in the text. A field starts at one edge and ends one byte before the next,
//! since that byte is a delimiter. There are three arrangements, shown here for rows of two fields.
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
//! CSV has shared edges too, but its fields may be **wrapped**: between two edges there may be quotes
//! around the field, and the CR of a CRLF after it. Those are dropped only from a field that is read.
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
    Wrapped,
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
            Arrangement::Shared | Arrangement::Wrapped => 0,
            Arrangement::Paired => 2,
        }
    }

    /// The field that lies between two edges of `text`.
    #[inline(always)]
    pub fn field(self, text: &[u8], edge: u32, next_edge: u32) -> Span {
        let [start, end] = self.line(text, edge, next_edge);
        // An empty field is followed by a delimiter or a line break, and so never by a quote.
        let is_quoted = self == Arrangement::Wrapped && text[start as usize] == b'"';
        [start + u32::from(is_quoted), end - u32::from(is_quoted)]
    }

    /// All that lies between two edges of `text`, but for the CR of a CRLF.
    #[inline(always)]
    pub fn line(self, text: &[u8], edge: u32, next_edge: u32) -> Span {
        // The byte before the next edge is a delimiter or a line break.
        let end = next_edge - 1;
        let has_cr = self == Arrangement::Wrapped && end > edge && text[end as usize - 1] == b'\r';
        [edge, end - u32::from(has_cr)]
    }
}

/// Which field of each row is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// This is counted from 0.
    At(usize),
    /// The last field, however many the row has.
    Last,
    /// The derived column with this index, which lies in a text of its own.
    Derived(usize),
}
