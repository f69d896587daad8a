//! A set of the rows of a batch, with a bit for each.

use std::convert::Infallible;
use std::ops::{BitAnd, BitOr, Sub};

/// The most rows that a pattern gets at once. They are enough to overlap cache misses and share
/// fixed costs, and few enough to stay in the cache.
pub const BATCH: usize = 128;

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Copy, PartialEq)]
pub struct Mask(u128);

const _: () = assert!(BATCH == 2 * WORD);

impl Mask {
    pub const NONE: Mask = Mask(0);

    pub fn first(count: usize) -> Mask {
        Mask(u128::MAX.unbounded_shr((BATCH - count) as u32))
    }

    pub fn only(row: usize) -> Mask {
        Mask(1 << row)
    }

    #[inline(always)]
    pub fn has(self, row: usize) -> bool {
        self.0 >> row & 1 == 1
    }

    /// The rows for which `is_kept` holds. It gets them in their order, until it fails.
    #[inline(always)]
    pub fn try_filter<E>(
        self,
        mut is_kept: impl FnMut(usize) -> Result<bool, E>,
    ) -> Result<Mask, E> {
        let mut kept = 0;
        // The processor finds and sets a bit far faster in one word than in two.
        for first in [0, WORD] {
            let mut rest = (self.0 >> first) as u64;
            let mut word = 0;
            while rest != 0 {
                let bit = rest.trailing_zeros();
                rest &= rest - 1;
                word |= u64::from(is_kept(first + bit as usize)?) << bit;
            }
            kept |= u128::from(word) << first;
        }
        Ok(Mask(kept))
    }

    #[inline(always)]
    pub fn filter(self, mut is_kept: impl FnMut(usize) -> bool) -> Mask {
        let Ok(kept) = self.try_filter::<Infallible>(|row| Ok(is_kept(row)));
        kept
    }

    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        self.filter(|row| {
            visit(row);
            false
        });
    }
}

impl BitAnd for Mask {
    type Output = Mask;

    fn bitand(self, other: Mask) -> Mask {
        Mask(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Mask;

    fn bitor(self, other: Mask) -> Mask {
        Mask(self.0 | other.0)
    }
}

impl Sub for Mask {
    type Output = Mask;

    fn sub(self, other: Mask) -> Mask {
        Mask(self.0 & !other.0)
    }
}
