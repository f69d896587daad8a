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

/// By themselves these are just small enough for the quickest path of the C library's allocator.
pub(crate) type Units = Box<[i64; BATCH]>;

pub struct FixedPoint {
    /// They are those of each row. For a row that is not present they mean nothing.
    units: Units,
    /// The number of places after the point.
    scale: u32,
    present: Mask,
    /// None of the units is further from zero.
    bound: i64,
}

impl FixedPoint {
    /// The units of the rows that are not present must be 0.
    #[inline]
    pub(crate) fn new(units: Units, scale: u32, present: Mask) -> FixedPoint {
        // All bits of the sizes together are a bound, which takes less work than their maximum.
        let sizes = units.iter().fold(0, |bits, &units| bits | (units ^ (units >> 63)));
        FixedPoint { units, scale, present, bound: sizes.saturating_add(1) }
    }

    /// Brings numbers to the greatest of their scales. `None` among them is a missing value.
    pub(crate) fn of_plain(numbers: &[Option<Plain>]) -> Option<FixedPoint> {
        let scale = numbers.iter().flatten().map(|number| number.scale).max().unwrap_or(0);
        let mut units = Box::new([0; BATCH]);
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
        (scale <= MAX_SCALE)
            .then(|| FixedPoint::new(Box::new([units; BATCH]), scale, Mask::first(BATCH)))
    }

    /// The numbers of these rows, in their order.
    pub(crate) fn of_rows(&self, rows: impl ExactSizeIterator<Item = usize> + Clone) -> FixedPoint {
        let mut units = Box::new([0; BATCH]);
        for (slot, row) in units.iter_mut().zip(rows.clone()) {
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            *slot = self.units[row % BATCH];
        }
        let mut present = Mask::first(rows.len());
        if rows.clone().any(|row| !self.present.has(row)) {
            let mut has_number = [false; BATCH];
            for (slot, row) in has_number.iter_mut().zip(rows) {
                *slot = self.present.has(row);
            }
            present = present.filter(|index| has_number[index]);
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

    /// Whether the numbers were written with any places after the point.
    pub fn has_places(&self) -> bool {
        self.scale > 0
    }

    /// The least, the greatest and the sum of the first `count` numbers, which must be present.
    /// `None` if there are none, or if the sum might overflow.
    pub fn extremes_and_sum(&self, count: usize) -> Option<[Decimal; 3]> {
        self.bound.checked_mul(BATCH as i64)?;
        let (&first, others) = self.units[..count].split_first()?;
        let add = |[least, greatest, sum]: [i64; 3], &units: &i64| {
            [least.min(units), greatest.max(units), sum + units]
        };
        let figures = others.iter().fold([first; 3], add);
        Some(figures.map(|units| Decimal::new(units, self.scale)))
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
        let units = units_of_each_row(|row| {
            self.units[row] * own_factor + other.units[row] * (sign * other_factor)
        });
        Some(FixedPoint { units, scale, present: self.present & other.present, bound })
    }

    pub fn times(&self, other: &FixedPoint) -> Option<FixedPoint> {
        let scale = Some(self.scale + other.scale).filter(|&scale| scale <= MAX_SCALE)?;
        let bound = self.bound.checked_mul(other.bound)?;
        let units = units_of_each_row(|row| self.units[row] * other.units[row]);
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
        // A word holds a group's sum, and below that its count. One addition then does for both.
        const ONE_UNIT: i64 = 2 * BATCH as i64;
        if self.bound.checked_mul(2 * ONE_UNIT * BATCH as i64).is_none() {
            return false;
        }
        // Neighbouring rows are often of one group. They add to different words, so that an
        // addition need not wait for the one before it.
        const LANES: usize = 4;
        let mut totals = [[0; N]; LANES];
        let mut add = |lane: usize, group: u32, units: i64| {
            totals[lane][group as usize % N] += units * ONE_UNIT + 1;
        };
        let (chunks, rest) = groups.as_chunks::<LANES>();
        let mut left_over = self.present & rows;
        if left_over == rows {
            for (groups, units) in chunks.iter().zip(self.units.as_chunks::<LANES>().0) {
                (0..LANES).for_each(|lane| add(lane, groups[lane], units[lane]));
            }
            left_over = rows - Mask::first(groups.len() - rest.len());
        }
        left_over.for_each(|row| add(0, groups[row], self.units[row]));

        let of_groups: [i64; N] =
            std::array::from_fn(|group| totals.iter().map(|lane| lane[group]).sum());
        for (group, total) in of_groups.into_iter().enumerate().filter(|(_, total)| *total != 0) {
            let sum = Decimal::new(total.div_euclid(ONE_UNIT), self.scale);
            visit(group, total.rem_euclid(ONE_UNIT) as u64, sum);
        }
        true
    }
}

/// Collecting writes the units in their place, where `Box::new` would copy them there.
#[inline(always)]
pub(crate) fn units_of_each_row(units_of: impl FnMut(usize) -> i64) -> Units {
    let units: Box<[i64]> = (0..BATCH).map(units_of).collect();
    units.try_into().expect("a batch has so many")
}
