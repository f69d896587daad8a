//! Quotients and their square roots, and the rounding of such numbers to 15 digits.
//!
//! A result is first cut off after a few more digits than it needs, with a sticky bit that says
//! whether anything was lost. Rounding that gives the same as rounding the true value would.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::decimal::Decimal;

const SIGNIFICANT_DIGITS: u32 = 15;
/// A result is worked out to about this many digits, which an `i128` always holds.
const WORKING_DIGITS: i64 = 18;

/// A result that was cut off towards zero.
struct Truncated<T> {
    units: T,
    /// The sticky bit: whether the true value lies a little beyond `units`.
    is_inexact: bool,
}

impl Decimal {
    /// `self / divisor`, to 15 significant digits. The divisor must be positive.
    pub fn divided_by(&self, divisor: &Decimal) -> Decimal {
        let scale = WORKING_DIGITS - self.exponent() + divisor.exponent();
        let quotient = self.small_quotient(divisor, scale).unwrap_or_else(|| {
            let Truncated { units, is_inexact } = self.big_quotient(divisor, scale);
            Truncated { units: i128::try_from(units).unwrap_or_default(), is_inexact }
        });
        rounded(quotient, scale)
    }

    /// The square root of `self / divisor`, to 15 significant digits. The divisor must be positive.
    pub fn root_of_ratio(&self, divisor: &Decimal) -> Decimal {
        let scale = WORKING_DIGITS - (self.exponent() - divisor.exponent()) / 2;
        if let Some(square) = self.small_quotient(divisor, 2 * scale) {
            let units = square.units.abs().isqrt();
            let is_inexact = square.is_inexact || units * units != square.units;
            return rounded(Truncated { units, is_inexact }, scale);
        }
        let square = self.big_quotient(divisor, 2 * scale);
        let root = BigInt::from(square.units.magnitude().sqrt());
        let is_inexact = square.is_inexact || &root * &root != square.units;
        rounded(Truncated { units: i128::try_from(root).unwrap_or_default(), is_inexact }, scale)
    }

    /// A result that is known only to some more digits, as `units` divided by ten to the `scale`,
    /// rounded to 15 significant digits.
    pub fn approximately(units: i128, scale: i64) -> Decimal {
        rounded(Truncated { units, is_inexact: true }, scale)
    }

    /// The exponent of the least power of ten that is above the number's size.
    pub fn exponent(&self) -> i64 {
        match self.to_small() {
            Some((units, scale)) => {
                i64::from(units.unsigned_abs().max(1).ilog10()) + 1 - i64::from(scale)
            }
            None => self.with_digits(|parts| parts.exponent.into()),
        }
    }

    /// The quotient's units at this scale, if they can be had without big integers.
    fn small_quotient(&self, divisor: &Decimal, scale: i64) -> Option<Truncated<i128>> {
        let dividend_scale = u32::try_from(scale + i64::from(divisor.scale)).ok()?;
        let dividend = self.units_at(dividend_scale)?;
        let divisor = divisor.units.to_i128()?;
        let units = dividend / divisor;
        Some(Truncated { units, is_inexact: units * divisor != dividend })
    }

    /// The quotient's units at this scale, which may be negative.
    fn big_quotient(&self, divisor: &Decimal, scale: i64) -> Truncated<BigInt> {
        let common_scale = self.scale.max(divisor.scale);
        let dividend = self.big_units_at(common_scale + scale.max(0) as u32);
        let divisor = divisor.big_units_at(common_scale + scale.min(0).unsigned_abs() as u32);
        Truncated { units: &dividend / &divisor, is_inexact: dividend % divisor != BigInt::ZERO }
    }
}

/// Rounds to [`SIGNIFICANT_DIGITS`], and an exact half to the even neighbour.
fn rounded(value: Truncated<i128>, scale: i64) -> Decimal {
    let size = value.units.unsigned_abs();
    let digit_count = size.checked_ilog10().map_or(0, |log| log + 1);
    let dropped_digits = digit_count.saturating_sub(SIGNIFICANT_DIGITS);
    let last_place = 10u128.pow(dropped_digits);
    let kept = size / last_place;
    let dropped = size - kept * last_place;
    let rounds_up = match (2 * dropped).cmp(&last_place) {
        Ordering::Less => false,
        Ordering::Equal => value.is_inexact || kept % 2 == 1,
        Ordering::Greater => true,
    };
    let units = (kept as i64 + i64::from(rounds_up)) * value.units.signum() as i64;
    &Decimal::from(units) * &Decimal::power_of_ten(i64::from(dropped_digits) - scale)
}

#[cfg(test)]
mod tests {
    use super::super::number;

    #[test]
    fn quotients_are_rounded_once() {
        for (dividend, divisor, quotient) in [
            ("2", "3", "0.666666666666667"),
            ("-10", "4", "-2.5"),
            ("0", "7", "0"),
            ("1.000000000000005", "1", "1"),
            ("1.000000000000015", "1", "1.00000000000002"),
            ("1.00000000000000500000000000000000000000000001", "1", "1.00000000000001"),
            ("1e40", "3", "3333333333333330000000000000000000000000"),
            ("1e-20", "8", "0.00000000000000000000125"),
        ] {
            assert_eq!(number(dividend).divided_by(&number(divisor)).to_string(), quotient);
        }
    }

    #[test]
    fn roots_are_rounded_once() {
        for (dividend, divisor, root) in [
            ("4", "2", "1.4142135623731"),
            ("0", "2", "0"),
            ("9e-40", "4", "0.000000000000000000015"),
            ("1e41", "10", "100000000000000000000"),
        ] {
            assert_eq!(number(dividend).root_of_ratio(&number(divisor)).to_string(), root);
        }
    }
}
