//! The scan that leaves its findings as masks, for callers that walk the bits themselves.

use super::instructions::Instructions;
use super::vectors::{Scan, Vectors};

/// Fills `masks` with a bit for each byte of `text`, set where the byte is one of `wanted`.
///
/// Bit `i % 64` of mask `i / 64` stands for byte `i`, and bits beyond the text are clear.
pub fn find_all<const N: usize>(text: &[u8], wanted: [u8; N], masks: &mut Vec<u64>) {
    Instructions::best().run(Masks { text, wanted, masks });
}

pub(super) struct Masks<'a, const N: usize> {
    pub text: &'a [u8],
    pub wanted: [u8; N],
    pub masks: &'a mut Vec<u64>,
}

impl<const N: usize> Scan for Masks<'_, N> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let Masks { text, wanted, masks } = self;
        let (stripes, rest) = text.as_chunks();
        masks.resize(stripes.len(), 0);
        for (mask, stripe) in masks.iter_mut().zip(stripes) {
            *mask = vectors.mask_of(stripe, wanted);
        }
        if !rest.is_empty() {
            masks.push(vectors.mask_of_start(rest, rest.len(), wanted));
        }
    }
}
