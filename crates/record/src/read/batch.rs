//! A block of input cut into rows and fields, in one shape for every format.
//!
//! A parser fills a batch, and [`Rows`] read it. [`super::edges`] draws what it holds. A format
//! with paired edges calls [`Batch::begin_pairs`], and then for each row:
//!
//! ```text
//! begin_row(line)  ->  push_field(range) ...  ->  end_row(), drop_row() or reject_row(problem)
//! ```

use std::ops::Range;

use super::edges::Arrangement;
use super::rows::{Row, Rows};

/// It is used again for each block, so that its vectors are allocated only once.
#[derive(Default)]
pub(crate) struct Batch {
    /// Any edges beyond those of the last row mean nothing.
    pub edges: Vec<u32>,
    /// The index of each row's first edge, and then the index at which another row would start.
    pub starts: Vec<u32>,
    arrangement: Arrangement,
    /// A copy of the block, followed by the fields that had to be decoded. While it is empty, the
    /// edges point into the block itself.
    pub copy: Vec<u8>,
    pub malformed: Vec<Malformed>,
    /// The number of lines that were read, whether or not they became rows.
    pub lines: u64,
    /// Whether any row is an empty line. Only shared edges cannot leave such a line out.
    pub has_empty_lines: bool,
}

/// A line that is no row of its format.
pub(crate) struct Malformed {
    /// Where the line starts in the text.
    pub position: usize,
    pub problem: String,
}

impl Batch {
    /// Starts on a new block, whose rows will be added one by one.
    pub fn begin_pairs(&mut self) {
        self.begin_written_pairs();
        self.edges.clear();
    }

    /// Starts on a new block, whose pairs a parser writes over the old `edges`, and whose rows it
    /// ends in `starts`.
    pub fn begin_written_pairs(&mut self) {
        self.begin(Arrangement::Paired);
        self.starts.clear();
        self.starts.push(0);
    }

    /// Starts on a new block, whose `edges` and `starts` a scan writes.
    pub fn begin(&mut self, arrangement: Arrangement) {
        self.arrangement = arrangement;
        self.copy.clear();
        self.malformed.clear();
        self.lines = 0;
        self.has_empty_lines = false;
    }

    /// Opens a row, whose line lies at this range of the text.
    #[inline]
    pub fn begin_row(&mut self, line: Range<usize>) {
        self.edges.extend(pair(line));
    }

    /// Opens a row with the line and the fields of one that a scan has cut from the same text.
    #[inline(always)]
    pub fn begin_row_as(&mut self, row: &Row) {
        self.begin_row(row.line_range());
        let first = self.edges.len();
        self.edges.resize(first + 2 * row.width(), 0);
        row.write_pairs(self.edges[first..].as_chunks_mut().0);
    }

    /// Adds a field to the open row.
    #[inline]
    pub fn push_field(&mut self, field: Range<usize>) {
        self.edges.extend(pair(field));
    }

    /// Replaces a field that the open row has already.
    #[inline]
    pub fn set_field(&mut self, index: usize, field: Range<usize>) {
        let first = self.open_row() + 2 + 2 * index;
        self.edges[first..first + 2].copy_from_slice(&pair(field));
    }

    /// Replaces the line of the open row, for a parser that learns late where it ends.
    #[inline]
    pub fn set_line(&mut self, line: Range<usize>) {
        let first = self.open_row();
        self.edges[first..first + 2].copy_from_slice(&pair(line));
    }

    /// Has `decode` append a field's true bytes to the text, and returns where they lie.
    #[inline]
    pub fn add_decoded(&mut self, block: &[u8], decode: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
        if self.copy.is_empty() {
            self.copy.extend_from_slice(block);
        }
        let start = self.copy.len();
        decode(&mut self.copy);
        start..self.copy.len()
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.starts.push(self.edges.len() as u32);
    }

    /// Forgets the open row.
    pub fn drop_row(&mut self) {
        self.edges.truncate(self.open_row());
    }

    /// Forgets the open row, and notes why its line is no row.
    #[cold]
    pub fn reject_row(&mut self, problem: String) {
        let position = self.edges[self.open_row()] as usize;
        self.malformed.push(Malformed { position, problem });
        self.drop_row();
    }

    /// The index of the open row's first edge.
    #[inline]
    fn open_row(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// Replaces the rows by those of `other`, whose edges point into the same text.
    pub fn take_rows_of(&mut self, other: &mut Batch) {
        std::mem::swap(&mut self.edges, &mut other.edges);
        std::mem::swap(&mut self.starts, &mut other.starts);
        self.arrangement = other.arrangement;
        self.malformed.append(&mut other.malformed);
    }

    /// All rows. `block` must be the one that was parsed last.
    pub fn all<'a>(&'a self, block: &'a [u8]) -> Rows<'a> {
        let ends = self.starts.get(1..).unwrap_or_default();
        Rows {
            text: if self.copy.is_empty() { block } else { &self.copy },
            edges: &self.edges,
            arrangement: self.arrangement,
            starts: &self.starts[..ends.len()],
            ends,
            ..Rows::NONE
        }
    }

    /// The rows that are not empty lines.
    pub fn filled_rows<'a>(&'a self, block: &'a [u8]) -> impl Iterator<Item = Row<'a>> {
        self.all(block).iter().filter(|row| !row.line().is_empty())
    }
}

/// The two edges of a field or of a line.
pub(crate) type Pair = [u32; 2];

/// The second edge lies one byte beyond the end, as if a delimiter stood between them.
#[inline(always)]
pub(crate) fn pair(range: Range<usize>) -> Pair {
    [range.start as u32, range.end as u32 + 1]
}

#[inline(always)]
pub(crate) fn range_of([start, beyond_end]: Pair) -> Range<usize> {
    start as usize..beyond_end as usize - 1
}
