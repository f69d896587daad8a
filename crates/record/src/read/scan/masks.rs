//! The scan that leaves its findings as masks, for callers that walk the bits themselves.

use super::instructions::Instructions;
use super::vectors::{ByteSet, STRIPE, Scan, Vectors};

/// Fills `masks` with a bit for each byte of `text`, set where the byte is one of `wanted`.
///
/// Bit `i % 64` of mask `i / 64` stands for byte `i`, and bits beyond the text are clear.
pub fn find_all<const N: usize>(text: &[u8], wanted: [u8; N], masks: &mut Vec<u64>) {
    Instructions::best().run(Masks { text, wanted, masks });
}

/// As [`find_all`], but the bits of all bytes below the space are set too.
pub fn find_all_and_controls<const N: usize>(text: &[u8], wanted: [u8; N], masks: &mut Vec<u64>) {
    Instructions::best().run(Masks { text, wanted: WithControls(wanted), masks });
}

/// The first position at or after `start` whose bit is set.
#[inline(always)]
pub fn next_set_bit(masks: &[u64], start: usize) -> Option<usize> {
    let mut index = start / STRIPE;
    let from_start = masks.get(index)? >> (start % STRIPE);
    if from_start != 0 {
        return Some(start + from_start.trailing_zeros() as usize);
    }
    loop {
        index += 1;
        let mask = *masks.get(index)?;
        if mask != 0 {
            return Some(index * STRIPE + mask.trailing_zeros() as usize);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct WithControls<const N: usize>(pub [u8; N]);

impl<const N: usize> ByteSet for WithControls<N> {
    #[inline(always)]
    fn mask(self, vectors: impl Vectors, stripe: &[u8; STRIPE]) -> u64 {
        let WithControls(wanted) = self;
        vectors.mask_of(stripe, wanted) | vectors.mask_of_controls(stripe)
    }
}

pub(super) struct Masks<'a, S> {
    pub text: &'a [u8],
    pub wanted: S,
    pub masks: &'a mut Vec<u64>,
}

impl<S: ByteSet> Scan for Masks<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let Masks { text, wanted, masks } = self;
        let (stripes, rest) = text.as_chunks();
        masks.resize(stripes.len(), 0);
        for (mask, stripe) in masks.iter_mut().zip(stripes) {
            *mask = wanted.mask(vectors, stripe);
        }
        if !rest.is_empty() {
            masks.push(wanted.mask_of_start(vectors, rest, rest.len()));
        }
    }
}
