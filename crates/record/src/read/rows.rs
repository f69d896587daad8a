//! Rows as a pattern sees them: one by one, or many at once, a column at a time.

use std::ops::Range;

/// Enough rows to overlap cache misses and share fixed costs, and few enough to stay in the cache.
pub const BATCH: usize = 128;

/// A start and an end in some text.
pub type Span = [u32; 2];

/// Some rows of one block. The fields are as in the [`Batch`](crate::read::batch::Batch) that it lends from.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) edges: &'a [u32],
    /// 1 if the edges come in pairs.
    pub(crate) shift: usize,
    /// For each row, the index of its first edge, and of the first one of the block's next row.
    pub(crate) starts: &'a [u32],
    pub(crate) ends: &'a [u32],
}

impl<'a> Rows<'a> {
    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Row<'a> {
        let Rows { text, shift, .. } = *self;
        let edges = &self.edges[self.starts[index] as usize..self.ends[index] as usize + 1 - shift];
        let line = [edges[0], edges[if shift == 1 { 1 } else { edges.len() - 1 }] - 1];
        Row { text, edges: &edges[2 * shift..], shift, line }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Row<'a>> {
        (0..self.count()).map(move |index| self.get(index))
    }

    #[inline]
    pub(crate) fn slice(&self, range: Range<usize>) -> Rows<'a> {
        Rows { starts: &self.starts[range.clone()], ends: &self.ends[range], ..*self }
    }

    /// The number of fields in the narrowest row.
    #[inline]
    pub fn narrowest(&self) -> usize {
        self.width_of(self.edge_counts().fold(i32::MAX, i32::min))
    }

    /// The number of fields in the widest row.
    #[inline]
    pub fn widest(&self) -> usize {
        self.width_of(self.edge_counts().fold(1, i32::max))
    }

    /// The counts are signed because baseline x86-64 has no vector comparison of unsigned words.
    #[inline(always)]
    fn edge_counts(&self) -> impl Iterator<Item = i32> {
        self.starts.iter().zip(self.ends).map(|(start, end)| (end - start) as i32)
    }

    #[inline(always)]
    fn width_of(&self, edge_count: i32) -> usize {
        (edge_count as usize >> self.shift).saturating_sub(self.shift)
    }

    /// Of a field that all rows have. `usize::MAX` stands for each row's last.
    #[inline(always)]
    pub(crate) fn spans(&self, place: usize) -> impl Iterator<Item = Span> + use<'a> {
        let (edges, shift) = (self.edges, self.shift);
        let (bases, offset) = match place {
            usize::MAX => (self.ends, (1u32 << shift).wrapping_neg()),
            _ => (self.starts, ((place + shift) << shift) as u32),
        };
        bases.iter().map(move |base| {
            let at = base.wrapping_add(offset) as usize;
            let pair = &edges[at..at + 2];
            [pair[0], pair[1] - 1]
        })
    }

    #[inline(always)]
    pub(crate) fn line_spans(&self) -> impl Iterator<Item = Span> + use<'a> {
        let (edges, shift) = (self.edges, self.shift);
        let lasts = if shift == 1 { self.starts } else { self.ends };
        self.starts
            .iter()
            .zip(lasts)
            .map(move |(&start, &last)| [edges[start as usize], edges[last as usize + shift] - 1])
    }
}

/// One record. Its fields have their true bytes, free of quotes and escapes.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a [u8],
    edges: &'a [u32],
    shift: usize,
    line: [u32; 2],
}

impl<'a> Row<'a> {
    #[inline]
    pub fn width(&self) -> usize {
        (self.edges.len() + self.shift - 1) >> self.shift
    }

    #[inline]
    pub fn field(&self, place: usize) -> &'a [u8] {
        let at = place << self.shift;
        &self.text[self.edges[at] as usize..self.edges[at + 1] as usize - 1]
    }

    /// The block's text and a field's place in it, for code that reads beyond the field.
    #[inline(always)]
    pub(crate) fn span(&self, place: usize) -> (&'a [u8], Span) {
        let at = place << self.shift;
        (self.text, [self.edges[at], self.edges[at + 1] - 1])
    }

    pub fn fields(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.width()).map(move |place| self.field(place))
    }

    /// As it stands in the input.
    #[inline]
    pub fn line(&self) -> &'a [u8] {
        &self.text[self.line[0] as usize..self.line[1] as usize]
    }

    /// Whether a JSON row has this value at all, be it null.
    pub(crate) fn is_set(&self, place: usize) -> bool {
        self.edges[2 * place] > 0
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.line[0] as usize
    }
}
