//! The numbers of a batch in fixed point: whole numbers of one common unit, such as cents.
//!
//! Nearly every column of numbers fits this form, in which a sum or a product is one instruction.
//! Overflow is ruled out for a whole batch beforehand, from a bound on the size of its numbers.
//! Whatever returns `None` here is left to [`Decimal`]s, which give the same values.

use super::mask::{BATCH, Mask};
use crate::value::comparison::Comparison;
use crate::value::number::{Decimal, POWERS_OF_TEN, Plain};

/// This keeps a product far within the limit on the places of any number.
const MAX_SCALE: u32 = 100;

pub struct FixedPoint {
    /// They are those of each row. For a row that is not present they mean nothing.
    units: [i64; BATCH],
    /// The number of places after the point.
    scale: u32,
    present: Mask,
    /// None of the units is further from zero.
    bound: i64,
}

impl FixedPoint {
    /// The units of the rows that are not present must be 0.
    #[inline]
    pub(crate) fn new(units: [i64; BATCH], scale: u32, present: Mask) -> FixedPoint {
        // All bits of the sizes together are a bound, which takes less work than their maximum.
        let sizes = units.iter().fold(0, |bits, &units| bits | (units ^ (units >> 63)));
        FixedPoint { units, scale, present, bound: sizes.saturating_add(1) }
    }

    /// Brings numbers to the greatest of their scales. `None` among them is a missing value.
    pub(crate) fn of_plain(numbers: &[Option<Plain>]) -> Option<FixedPoint> {
        let scale = numbers.iter().flatten().map(|number| number.scale).max().unwrap_or(0);
        let mut units = [0; BATCH];
        let present = Mask::first(numbers.len()).try_filter(|row| {
            let Some(number) = numbers[row] else { return Ok(false) };
            let factor = POWERS_OF_TEN[(scale - number.scale) as usize];
            units[row] = number.units.checked_mul(factor).ok_or(())?;
            Ok::<_, ()>(true)
        });
        Some(FixedPoint::new(units, scale, present.ok()?))
    }

    /// One number in every row.
    pub fn of_constant(number: &Decimal) -> Option<FixedPoint> {
        let (units, scale) = number.to_small()?;
        (scale <= MAX_SCALE).then(|| FixedPoint::new([units; BATCH], scale, Mask::first(BATCH)))
    }

    /// The numbers of these rows, in their order.
    pub(crate) fn of_rows(&self, rows: impl ExactSizeIterator<Item = usize> + Clone) -> FixedPoint {
        let mut units = [0; BATCH];
        for (slot, row) in units.iter_mut().zip(rows.clone()) {
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            *slot = self.units[row % BATCH];
        }
        let mut present = Mask::first(rows.len());
        if rows.clone().any(|row| !self.present.has(row)) {
            let mut rows = rows;
            present = present.filter(|_| rows.next().is_some_and(|row| self.present.has(row)));
        }
        FixedPoint { units, present, ..*self }
    }

    /// The rows that have a number. There may be some beyond the batch's last.
    #[inline]
    pub fn present(&self) -> Mask {
        self.present
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Decimal {
        Decimal::new(self.units[row], self.scale)
    }

    pub fn plus(&self, other: &FixedPoint) -> Option<FixedPoint> {
        self.plus_times(other, 1)
    }

    pub fn minus(&self, other: &FixedPoint) -> Option<FixedPoint> {
        self.plus_times(other, -1)
    }

    fn plus_times(&self, other: &FixedPoint, sign: i64) -> Option<FixedPoint> {
        let scale = self.scale.max(other.scale);
        let own_factor = *POWERS_OF_TEN.get((scale - self.scale) as usize)?;
        let other_factor = *POWERS_OF_TEN.get((scale - other.scale) as usize)?;
        let bound = self
            .bound
            .checked_mul(own_factor)?
            .checked_add(other.bound.checked_mul(other_factor)?)?;
        let units = std::array::from_fn(|row| {
            self.units[row] * own_factor + other.units[row] * (sign * other_factor)
        });
        Some(FixedPoint { units, scale, present: self.present & other.present, bound })
    }

    pub fn times(&self, other: &FixedPoint) -> Option<FixedPoint> {
        let scale = Some(self.scale + other.scale).filter(|&scale| scale <= MAX_SCALE)?;
        let bound = self.bound.checked_mul(other.bound)?;
        let units = std::array::from_fn(|row| self.units[row] * other.units[row]);
        Some(FixedPoint { units, scale, present: self.present & other.present, bound })
    }

    /// Those of these `rows` whose number stands so to zero.
    pub fn compared_with_zero(&self, comparison: Comparison, rows: Mask) -> Mask {
        let comparison = comparison.as_table();
        rows.filter(|row| comparison.holds(self.units[row].cmp(&0)))
    }

    /// Gives `visit` each group that has a number, with how many it has and their sum. Each row's
    /// group must be below `N`. Returns false, and visits none, if a sum might overflow.
    #[inline]
    pub fn each_total<const N: usize>(
        &self,
        groups: &[u32],
        mut visit: impl FnMut(usize, u64, Decimal),
    ) -> bool {
        let rows = Mask::first(groups.len());
        if self.bound.checked_mul(BATCH as i64).is_none() {
            return false;
        }
        let mut totals = [[0; 2]; N];
        let mut add = |group: u32, units: i64| {
            let [count, sum] = &mut totals[group as usize % N];
            *count += 1;
            *sum += units;
        };
        if self.present & rows == rows {
            groups.iter().zip(&self.units).for_each(|(&group, &units)| add(group, units));
        } else {
            (self.present & rows).for_each(|row| add(groups[row], self.units[row]));
        }
        for (group, &[count, sum]) in totals.iter().enumerate().filter(|(_, [count, _])| *count > 0)
        {
            visit(group, count as u64, Decimal::new(sum, self.scale));
        }
        true
    }
}
