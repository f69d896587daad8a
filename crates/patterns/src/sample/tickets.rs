//! The tickets that the copies of a row draw: independent numbers of the exponential distribution.
//!
//! The copies are taken in blocks of 1, 2, 4 and so on. A block's tickets are made in ascending
//! order, by Rényi's representation of order statistics, and are dealt to its places at random. So
//! the lowest ticket that a million copies could hold is known after twenty steps.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// All that the tickets of a row depend on, besides the number of its copies.
#[derive(Clone, Copy)]
pub struct Lot(pub u64);

impl Lot {
    #[inline]
    pub fn of(row: &[u8], seed: i64) -> Lot {
        Lot(xxh3_64_with_seed(row, seed as u64))
    }

    /// Whether one of at most so many copies could hold a ticket up to `bar`.
    #[inline]
    pub fn may_reach(self, most_copies: u64, bar: f64) -> bool {
        // A block's lowest ticket is -ln(1 - u) over its size, and that logarithm is at least u.
        blocks(most_copies).any(|size| self.uniform(size, 0) <= bar * size as f64)
    }

    /// Deals tickets to so many copies. `offer` gets each ticket, and whether a copy holds it. Once
    /// that returns false, it may be spared any higher one.
    pub fn each_ticket<E>(
        self,
        copies: u64,
        mut offer: impl FnMut(f64, bool) -> Result<bool, E>,
    ) -> Result<(), E> {
        for size in blocks(copies) {
            // The earlier blocks have one place less than this one, and the last may not be full.
            let mut copies_left = size.min(copies - (size - 1));
            let mut ticket = 0.0;
            for dealt in 0..size {
                let places_left = (size - dealt) as f64;
                ticket -= (-self.uniform(size, 2 * dealt)).ln_1p() / places_left;

                let place = self.uniform(size, 2 * dealt + 1) * places_left;
                let is_held = place < copies_left as f64;
                copies_left -= u64::from(is_held);
                if !offer(ticket, is_held)? || copies_left == 0 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// One of the random numbers of the block with this size, from 0 to below 1. It is SplitMix64.
    #[inline(always)]
    fn uniform(self, size: u64, index: u64) -> f64 {
        // A block needs twice its size in numbers, so no two blocks share a step.
        let step = size.wrapping_mul(2).wrapping_add(index);
        let mut bits = self.0.wrapping_add(step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^= bits >> 31;
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// The sizes of the blocks that hold so many copies.
#[inline(always)]
fn blocks(copies: u64) -> impl Iterator<Item = u64> {
    (0..u64::BITS - copies.leading_zeros()).map(|power| 1 << power)
}

/// A ticket that `n` of at least so many rows are all but sure to reach. By Chernoff's bound, the
/// chance that fewer do is below e^-32, which is about 1 in 10^14.
pub fn bar_for(n: u64, least_rows: u64) -> f64 {
    let share = expected_below_bar(n) / least_rows as f64;
    if share < 1.0 { -(-share).ln_1p() } else { f64::INFINITY }
}

/// How many rows of a group that bar lets through, on average.
pub fn expected_below_bar(n: u64) -> f64 {
    n as f64 + 8.0 * (n as f64).sqrt() + 64.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tickets(lot: Lot, copies: u64) -> Vec<f64> {
        let mut all = Vec::new();
        let keep = |ticket, is_held: bool| {
            all.extend(is_held.then_some(ticket));
            Ok::<_, ()>(true)
        };
        lot.each_ticket(copies, keep).unwrap();
        all
    }

    #[test]
    fn each_copy_gets_one_ticket_and_none_is_below_what_the_mapper_assumes() {
        for copies in 1..200 {
            let lot = Lot::of(b"row", copies as i64);
            let all = tickets(lot, copies);
            assert_eq!(all.len() as u64, copies);
            assert!(all.iter().all(|&ticket| lot.may_reach(copies, ticket)));
        }
    }

    #[test]
    fn tickets_have_the_same_distribution_however_many_copies_there_are() {
        for copies in [1, 2, 5, 8, 100] {
            let lots = (0..40_000 / copies).map(|seed| Lot::of(b"row", seed as i64));
            let all: Vec<f64> = lots.flat_map(|lot| tickets(lot, copies)).collect();
            for bar in [0.05, 0.5, 2.0] {
                let below = all.iter().filter(|&&ticket| ticket < bar).count();
                let expected = 1.0 - f64::exp(-bar);
                assert!((below as f64 / all.len() as f64 - expected).abs() < 0.01);
            }
        }
    }
}
