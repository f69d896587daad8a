//! A block of input cut into rows and fields, in one shape for every format.

/// Positions in a block's text. A field ends one byte before the edge after its start.
///
/// Where fields lie side by side, each edge ends one field and starts the next. Otherwise they come
/// in pairs, of which a row's first is its whole line.
#[derive(Default)]
pub(crate) struct Batch {
    pub edges: Vec<u32>,
    /// The index of each row's first edge, and then of where another row's would be.
    pub starts: Vec<u32>,
    pub is_paired: bool,
    /// For paired edges: a copy of the block, and then any fields that had to be decoded.
    pub copy: Vec<u8>,
    /// The position of each line that is no row of this format, and why.
    pub malformed: Vec<(usize, String)>,
    pub lines: u64,
}

impl Batch {
    pub fn begin_pairs(&mut self) {
        (self.is_paired, self.lines) = (true, 0);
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

    #[inline]
    pub fn rows<'a>(&'a self, block: &'a [u8]) -> impl Iterator<Item = Row<'a>> {
        let (text, shift) = (self.text(block), usize::from(self.is_paired));
        self.starts.windows(2).map(move |bounds| {
            let edges = &self.edges[bounds[0] as usize..bounds[1] as usize + 1 - shift];
            let line = [edges[0], edges[if shift == 1 { 1 } else { edges.len() - 1 }] - 1];
            Row { text, edges: &edges[2 * shift..], shift, line }
        })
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

    /// The block's text up to a field's end, and from its start, for code that reads whole words.
    #[inline(always)]
    pub(crate) fn around(&self, place: usize) -> (&'a [u8], &'a [u8], usize) {
        let at = place << self.shift;
        let (start, end) = (self.edges[at] as usize, self.edges[at + 1] as usize - 1);
        (&self.text[..end], &self.text[start..], end - start)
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

    /// The block's text from the start of the line.
    #[inline]
    pub(crate) fn onwards(&self) -> &'a [u8] {
        &self.text[self.position()..]
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.line[0] as usize
    }
}
