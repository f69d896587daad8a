//! The three ways to take a block from the line reader.

use std::io::{self, Read};

use protocol::{BOM, LineReader, whole_lines};

/// How a parser needs its blocks to end.
#[derive(Clone, Copy, PartialEq)]
pub enum Blocks {
    /// Whole lines that each end in one LF.
    Lines,
    /// Whole lines with their endings as they are, since a field may hold one.
    ExactLines,
    /// Any bytes, since one line may hold all rows.
    Bytes,
}

impl Blocks {
    pub fn next(self, lines: &mut LineReader<impl Read>) -> io::Result<Option<&[u8]>> {
        match self {
            Blocks::Lines => lines.next_block(),
            Blocks::ExactLines => lines.next_chunk(whole_lines),
            // A block must be long enough for the reader to see a whole byte order mark.
            Blocks::Bytes => {
                lines.next_chunk(|bytes| (bytes.len() > BOM.len()).then_some(bytes.len()))
            }
        }
    }
}
