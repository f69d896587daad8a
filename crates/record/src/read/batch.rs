//! A block of input cut into rows and fields, in one shape for every format.

use crate::read::rows::{Row, Rows};

/// Positions in a block's text. A field ends one byte before the edge after its start.
///
/// Where fields lie side by side, each edge ends one field and starts the next. Otherwise they come
/// in pairs, of which a row's first is its whole line.
#[derive(Default)]
pub(crate) struct Batch {
    /// Any beyond the last row's mean nothing.
    pub edges: Vec<u32>,
    /// The index of each row's first edge, and then of where another row's would be.
    pub starts: Vec<u32>,
    pub is_paired: bool,
    /// For paired edges: a copy of the block, and then any fields that had to be decoded.
    pub copy: Vec<u8>,
    /// The position of each line that is no row of this format, and why.
    pub malformed: Vec<(usize, String)>,
    pub lines: u64,
    /// Only TSV leaves them in as rows.
    pub has_empty_lines: bool,
}

impl Batch {
    pub fn begin_pairs(&mut self) {
        (self.is_paired, self.lines, self.has_empty_lines) = (true, 0, false);
        self.edges.clear();
        self.starts.clear();
        self.starts.push(0);
        self.malformed.clear();
    }

    #[inline]
    pub fn push(&mut self, start: usize, end: usize) {
        self.edges.extend([start as u32, end as u32 + 1]);
    }

    /// The index of the open row's first edge.
    #[inline]
    pub fn open_row(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.starts.push(self.edges.len() as u32);
    }

    pub fn drop_row(&mut self) {
        self.edges.truncate(self.open_row());
    }

    /// The text that the edges point into.
    pub fn text<'a>(&'a self, block: &'a [u8]) -> &'a [u8] {
        if self.copy.is_empty() { block } else { &self.copy }
    }

    pub fn all<'a>(&'a self, block: &'a [u8]) -> Rows<'a> {
        let (starts, ends) = (
            &self.starts[..self.starts.len().saturating_sub(1)],
            self.starts.get(1..).unwrap_or_default(),
        );
        Rows {
            text: self.text(block),
            edges: &self.edges,
            shift: usize::from(self.is_paired),
            starts,
            ends,
        }
    }

    pub fn rows<'a>(&'a self, block: &'a [u8]) -> impl Iterator<Item = Row<'a>> {
        self.all(block).iter()
    }
}
