//! Cuts text at ASCII white space.

use std::io;

use record::{BATCH, Span, scan};

/// What Java's `StringTokenizer` splits at, and so Hadoop's word count. A vertical tab is not.
const WHITE_SPACE: [u8; 5] = *b" \t\n\r\x0C";

/// The length of the pieces in `text` that are certainly complete.
pub fn whole(text: &[u8]) -> Option<usize> {
    text.iter().rposition(|byte| WHITE_SPACE.contains(byte)).map(|at| at + 1)
}

#[derive(Default)]
pub struct Pieces {
    masks: Vec<u64>,
}

impl Pieces {
    /// Gives `visit` the start and end of each piece of `text`, in batches.
    #[inline]
    pub fn each_batch(
        &mut self,
        text: &[u8],
        mut visit: impl FnMut(&[Span]) -> io::Result<()>,
    ) -> io::Result<()> {
        scan::find_all(text, WHITE_SPACE, &mut self.masks);
        // What lies beyond the text counts as white space, which ends the last piece.
        self.masks.resize(text.len() / 64 + 1, 0);
        self.masks[text.len() / 64] |= u64::MAX << (text.len() % 64);

        let (mut edges, mut count, mut after_space) = ([0; 2 * BATCH], 0, 1);
        for (base, &spaces) in (0..).step_by(64).zip(&self.masks) {
            let mut changes = spaces ^ (spaces << 1 | after_space);
            after_space = spaces >> 63;
            while changes != 0 {
                edges[count % edges.len()] = base + changes.trailing_zeros();
                count += 1;
                changes &= changes - 1;
            }
            if count + 64 > edges.len() {
                visit(edges[..count].as_chunks().0)?;
                // An odd edge starts a piece that is still open.
                edges[0] = edges[count - 1];
                count %= 2;
            }
        }
        visit(edges[..count].as_chunks().0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn pieces_are_what_stands_between_white_space(text in "([a\x0B]{1,70}|[é \t\n\r\x0C]{1,300}){0,9}") {
            let mut found = Vec::new();
            Pieces::default().each_batch(text.as_bytes(), |spans| {
                found.extend(spans.iter().map(|&[start, end]| &text[start as usize..end as usize]));
                Ok(())
            }).unwrap();
            prop_assert_eq!(found, text.split_ascii_whitespace().collect::<Vec<_>>());
        }
    }
}
