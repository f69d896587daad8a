//! The scan that cuts lines into their first few fields, and skips the rest of each line.

use super::instructions::Instructions;
use super::room::room_for;
use super::vectors::{DENSE_STEP, SPARSE_STEP, STRIPE, Scan, Vectors};

/// Adds the edges of fields to those of `lines`, which [`edges`](super::edges()) has found.
///
/// `edges` gets those of the lines, and between them the position after each of a line's first
/// `limit` `delimiters`. `starts` gets the index in `edges` of each of the lines' edges.
pub fn cut_lines<const N: usize>(
    text: &[u8],
    lines: &[u32],
    delimiters: [u8; N],
    limit: usize,
    edges: &mut Vec<u32>,
    starts: &mut Vec<u32>,
) {
    Instructions::best().run(Cut { text, lines, delimiters, limit, edges, starts });
}

pub(super) struct Cut<'a, const N: usize> {
    pub text: &'a [u8],
    pub lines: &'a [u32],
    pub delimiters: [u8; N],
    pub limit: usize,
    pub edges: &'a mut Vec<u32>,
    pub starts: &'a mut Vec<u32>,
}

impl<const N: usize> Scan for Cut<'_, N> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let Cut { text, lines, delimiters, limit, edges, starts } = self;
        starts.resize(lines.len(), 0);
        starts[0] = 0;
        room_for(edges, 0, 1)[0] = 0;
        let mut count = 1;

        for (line, next_start) in lines.windows(2).zip(&mut starts[1..]) {
            let mut at = line[0] as usize;
            let end = line[1] as usize;
            let mut still_wanted = limit;
            loop {
                let mask = vectors.mask_of_start(&text[at..], end - at, delimiters);
                let found = still_wanted.min(mask.count_ones() as usize);
                let room = room_for(edges, count, STRIPE);
                if found > 2 * SPARSE_STEP {
                    vectors.write_positions::<DENSE_STEP>(mask, found, at as u32 + 1, room);
                } else {
                    vectors.write_positions::<SPARSE_STEP>(mask, found, at as u32 + 1, room);
                }
                // If the line has more delimiters, the next stripe writes over this.
                room[found] = end as u32;
                count += found;
                still_wanted -= found;
                at += STRIPE;
                if still_wanted == 0 || at >= end {
                    break;
                }
            }
            // The edge that ends this line also starts the next.
            *next_start = count as u32;
            count += 1;
        }
    }
}
