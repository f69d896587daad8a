//! The scan that lists the position after each wanted byte.

use super::instructions::Instructions;
use super::room::room_for;
use super::vectors::{DENSE_STEP, SPARSE_STEP, STRETCH, STRIPE, Scan, Vectors};

/// Writes 0, and then the position after each `wanted` byte. Returns how many edges that makes.
///
/// The vector is left longer than that, so that the next call need not fill it again.
pub fn edges<const N: usize>(text: &[u8], wanted: [u8; N], edges: &mut Vec<u32>) -> usize {
    Instructions::best().run(Edges { text, wanted, edges })
}

pub(super) struct Edges<'a, const N: usize> {
    pub text: &'a [u8],
    pub wanted: [u8; N],
    pub edges: &'a mut Vec<u32>,
}

impl<const N: usize> Scan for Edges<'_, N> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> usize {
        let Edges { text, wanted, edges } = self;
        let (stripes, rest) = text.as_chunks();
        // The first edge is the 0, which is written at the end.
        let mut count = 1;
        // This is the position after the current stripe's first byte.
        let mut base = 1;
        // A stretch is expected to be like the one before it.
        let mut is_dense = false;

        for stretch in stripes.chunks(STRETCH) {
            let room = room_for(edges, count, STRETCH * STRIPE);
            let mut in_stretch = 0;
            for stripe in stretch {
                let mask = vectors.mask_of(stripe, wanted);
                let in_stripe = mask.count_ones() as usize;
                let into = &mut room[in_stretch..];
                if is_dense {
                    vectors.write_positions::<DENSE_STEP>(mask, in_stripe, base, into);
                } else {
                    vectors.write_positions::<SPARSE_STEP>(mask, in_stripe, base, into);
                }
                in_stretch += in_stripe;
                base += STRIPE as u32;
            }
            count += in_stretch;
            is_dense = in_stretch > SPARSE_STEP * STRETCH;
        }

        let mask = vectors.mask_of_start(rest, rest.len(), wanted);
        let in_rest = mask.count_ones() as usize;
        vectors.write_positions::<SPARSE_STEP>(mask, in_rest, base, room_for(edges, count, STRIPE));
        edges[0] = 0;
        count + in_rest
    }
}
