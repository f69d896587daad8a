//! Pieces of a text, given by their positions so that they can be kept without a borrow.

/// The number of bytes that the functions of [`protocol::window`] take at once.
pub const WINDOW: usize = 16;

/// The start and the end of a piece of text. A block is far below 4 GiB, so words will do.
pub type Span = [u32; 2];

#[inline(always)]
pub fn bytes_of(text: &[u8], [start, end]: Span) -> &[u8] {
    &text[start as usize..end as usize]
}

/// Up to [`BATCH`](crate::BATCH) pieces of one text.
#[derive(Clone, Copy)]
pub struct Spans<'a> {
    pub text: &'a [u8],
    pub spans: &'a [Span],
}

impl<'a> Spans<'a> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> &'a [u8] {
        bytes_of(self.text, self.spans[index])
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.spans.len()).map(move |index| self.get(index))
    }
}
