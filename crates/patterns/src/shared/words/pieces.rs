//! Cuts text into pieces at ASCII white space, with bit masks in place of a branch for each byte.
//!
//! Vector code gives a bit for each byte that is white space. Wherever a bit differs from the one
//! before it, there is an edge: a piece starts or ends. So the edges, in pairs, are the pieces.
//!
//! ```text
//! text     to be  or
//! spaces   0010011001   the end of the text counts as white space, and so does what precedes it
//! edges    1011010101   0..2, 3..5, 7..9
//! ```

use std::io;

use record::{BATCH, Span, scan};

/// What Java's `StringTokenizer` splits at, and so Hadoop's word count. A vertical tab is not.
const WHITE_SPACE: [u8; 5] = *b" \t\n\r\x0C";

/// How many bytes of text one mask covers.
const MASK_BITS: usize = u64::BITS as usize;

/// The edges of one batch of pieces.
const BATCH_EDGES: usize = 2 * BATCH;

/// The length of the complete pieces with which `text` starts: all up to its last white space.
pub fn whole_pieces(text: &[u8]) -> Option<usize> {
    text.iter().rposition(|byte| WHITE_SPACE.contains(byte)).map(|at| at + 1)
}

#[derive(Default)]
pub struct PieceCutter {
    /// A bit for each byte of the current text, lowest first, which is set for white space.
    masks: Vec<u64>,
}

impl PieceCutter {
    /// Gives `visit` the start and end of each piece of `text`, in batches of at most [`BATCH`].
    #[inline]
    pub fn each_batch(
        &mut self,
        text: &[u8],
        mut visit: impl FnMut(&[Span]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.mark_white_space(text);
        let mut edges = [0; BATCH_EDGES];
        let mut count = 0;
        // This is the last bit of the previous mask.
        let mut follows_space = 1;
        for (mask_start, &spaces) in (0..).step_by(MASK_BITS).zip(&self.masks) {
            let mut changes = spaces ^ (spaces << 1 | follows_space);
            follows_space = spaces >> (MASK_BITS - 1);
            while changes != 0 {
                // The remainder never wraps. It only lets the compiler drop the bounds check.
                edges[count % BATCH_EDGES] = mask_start + changes.trailing_zeros();
                count += 1;
                // This clears the lowest bit that is set.
                changes &= changes - 1;
            }
            let next_mask_may_not_fit = count + MASK_BITS > BATCH_EDGES;
            if next_mask_may_not_fit {
                visit(in_pairs(&edges[..count]))?;
                // An odd edge starts a piece that has not ended yet. It opens the next batch.
                edges[0] = edges[count - 1];
                count %= 2;
            }
        }
        visit(in_pairs(&edges[..count]))
    }

    /// Fills the masks, with at least one set bit beyond the text so that its last piece ends.
    #[inline]
    fn mark_white_space(&mut self, text: &[u8]) {
        scan::find_all(text, WHITE_SPACE, &mut self.masks);
        let last = text.len() / MASK_BITS;
        self.masks.resize(last + 1, 0);
        self.masks[last] |= u64::MAX << (text.len() % MASK_BITS);
    }
}

/// The pieces between these edges. An odd edge at the end is left out.
#[inline(always)]
fn in_pairs(edges: &[u32]) -> &[Span] {
    let (pairs, _odd) = edges.as_chunks();
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pieces_of(text: &str) -> Vec<&str> {
        let mut found = Vec::new();
        let collect = |spans: &[Span]| {
            found.extend(spans.iter().map(|&[start, end]| &text[start as usize..end as usize]));
            Ok(())
        };
        PieceCutter::default().each_batch(text.as_bytes(), collect).unwrap();
        found
    }

    proptest! {
        #[test]
        fn pieces_are_what_stands_between_white_space(
            text in "([a\x0B]{1,70}|[é \t\n\r\x0C]{1,300}){0,9}",
        ) {
            prop_assert_eq!(pieces_of(&text), text.split_ascii_whitespace().collect::<Vec<_>>());
        }
    }
}
