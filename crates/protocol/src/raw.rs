//! Raw input: a file's bytes, with the line endings that the engine would have rewritten.
//!
//! Hadoop turns each CRLF and each lone CR into LF before a mapper sees it. An engine that passes
//! a file on unread leaves that to the mapper. Doing it as the bytes come in gives all readers the
//! text that Hadoop would, even one that keeps a CR in a quoted field when it runs in a pipe.

use crate::line_endings::rewrite_endings;

/// The engine sets this variable for a mapper that is to rewrite its line endings itself.
pub const VARIABLE: &str = "TABMILL_RAW";

/// Rewrites the line endings of a stream that comes in pieces.
#[derive(Default)]
pub(crate) struct RawEndings {
    /// Whether the last piece ended in a CR, to which an LF at the start of the next one belongs.
    is_after_cr: bool,
}

impl RawEndings {
    pub fn if_wanted() -> Option<RawEndings> {
        if std::env::var_os(VARIABLE).is_some() { Some(RawEndings::default()) } else { None }
    }

    /// Rewrites the next piece in place, and returns its new length.
    pub fn rewrite(&mut self, piece: &mut [u8]) -> usize {
        let mut len = piece.len();
        let ends_in_cr = piece.ends_with(b"\r");
        if self.is_after_cr && piece.starts_with(b"\n") {
            piece.copy_within(1.., 0);
            len -= 1;
        }
        self.is_after_cr = ends_in_cr;
        rewrite_endings(&mut piece[..len])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_text_does_not_depend_on_the_pieces(text in "[a\r\n]{0,30}", size in 1..6usize) {
            let mut endings = RawEndings::default();
            let mut rewritten = Vec::new();
            for piece in text.clone().into_bytes().chunks_mut(size) {
                let len = endings.rewrite(piece);
                rewritten.extend_from_slice(&piece[..len]);
            }
            prop_assert_eq!(rewritten, text.replace("\r\n", "\n").replace('\r', "\n").into_bytes());
        }
    }
}
