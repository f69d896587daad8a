//! The values that a function is given in one row.

use std::cmp::Ordering;

use record::time::Moment;
use record::{Decimal, Spans};

use super::buffers::Problem;
use super::vector::{Values, Vector};

/// The arguments of a call in one row. Each method takes the index of one.
#[derive(Clone, Copy)]
pub struct Arguments<'a, 'v> {
    pub(super) vectors: &'v [Vector<'a>],
    pub(super) row: usize,
}

impl<'a> Arguments<'a, '_> {
    /// How many the call was given.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.vectors.len()
    }

    /// Whether this one is neither left out nor missing.
    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        self.vectors.get(index).is_some_and(|vector| vector.present.has(self.row))
    }

    #[inline(always)]
    pub fn text(&self, index: usize) -> &'a [u8] {
        self.vectors[index].texts().get(self.row)
    }

    #[inline(always)]
    pub fn text_or_empty(&self, index: usize) -> &'a [u8] {
        if self.has(index) { self.text(index) } else { b"" }
    }

    #[inline(always)]
    pub fn number(&self, index: usize) -> &'a Decimal {
        self.vectors[index].number(self.row)
    }

    /// A count or a position. One that is beyond any text's length is clamped, so sums of a few
    /// cannot overflow.
    #[inline(always)]
    pub fn whole(&self, index: usize) -> Result<i64, Problem> {
        const MOST: i64 = 1 << 40;
        let number = self.number(index);
        match number.to_whole() {
            Some(whole) => Ok(whole.clamp(-MOST, MOST)),
            None if number.is_whole() => Ok(MOST * number.sign() as i64),
            None => Err(format!("{number} is not a whole number").into()),
        }
    }

    #[inline(always)]
    pub fn time(&self, index: usize) -> Moment {
        self.vectors[index].time(self.row)
    }

    #[inline(always)]
    pub fn boolean(&self, index: usize) -> bool {
        self.vectors[index].true_rows().has(self.row)
    }

    #[inline(always)]
    pub fn list(&self, index: usize) -> Spans<'a> {
        self.vectors[index].list(self.row)
    }

    /// How two of one type stand to each other. Texts compare as bytes.
    #[inline(always)]
    pub fn order(&self, left: usize, right: usize) -> Ordering {
        match self.vectors[left].values {
            Values::Texts(_) => self.text(left).cmp(self.text(right)),
            Values::Numbers(_) => self.number(left).cmp(self.number(right)),
            Values::Times(_) => self.time(left).cmp(&self.time(right)),
            Values::Booleans(_) => self.boolean(left).cmp(&self.boolean(right)),
            Values::Lists { .. } => self.list(left).iter().cmp(self.list(right).iter()),
        }
    }
}
