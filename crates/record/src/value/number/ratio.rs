//! Quotients and their roots, which are the only numbers that get rounded.

use num_bigint::BigInt;

use super::Decimal;

const SIGNIFICANT_DIGITS: u32 = 15;
/// A quotient is worked out to about this many, and then rounded.
const WORKING_DIGITS: i64 = 18;

impl Decimal {
    /// `self / divisor`, to 15 significant digits. The divisor must be positive.
    pub fn divided_by(&self, divisor: &Decimal) -> Decimal {
        let scale = WORKING_DIGITS - self.magnitude() + divisor.magnitude();
        let quickly = || {
            let units = self.units_at(u32::try_from(scale + i64::from(divisor.scale)).ok()?)?;
            let divisor = divisor.units_at(divisor.scale)?;
            Some((units / divisor, units % divisor != 0))
        };
        let (quotient, is_more) = quickly().unwrap_or_else(|| {
            let (quotient, is_more) = self.big_quotient(divisor, scale);
            (i128::try_from(quotient).unwrap_or_default(), is_more)
        });
        rounded(quotient, is_more, scale)
    }

    /// The square root of `self / divisor`, likewise.
    pub fn root_of_ratio(&self, divisor: &Decimal) -> Decimal {
        let scale = WORKING_DIGITS - (self.magnitude() - divisor.magnitude()) / 2;
        let (square, is_more) = self.big_quotient(divisor, 2 * scale);
        let root = BigInt::from(square.magnitude().sqrt());
        rounded(
            i128::try_from(&root).unwrap_or_default(),
            is_more || &root * &root != square,
            scale,
        )
    }

    /// The power of ten just above it.
    fn magnitude(&self) -> i64 {
        self.with_digits(|_, _, exponent| exponent.into())
    }

    /// The quotient's units at this scale, and whether there is a remainder.
    fn big_quotient(&self, divisor: &Decimal, scale: i64) -> (BigInt, bool) {
        let common = self.scale.max(divisor.scale);
        let units = self.big_units_at(common + scale.max(0) as u32);
        let divisor = divisor.big_units_at(common + scale.min(0).unsigned_abs() as u32);
        (&units / &divisor, units % divisor != BigInt::ZERO)
    }
}

/// Rounds half to even. `is_more` says that the true value lies a little beyond `units`.
fn rounded(units: i128, is_more: bool, scale: i64) -> Decimal {
    let size = units.unsigned_abs();
    let dropped =
        size.checked_ilog10().map_or(0, |log| (log + 1).saturating_sub(SIGNIFICANT_DIGITS));
    let (kept, rest, one) =
        (size / 10u128.pow(dropped), size % 10u128.pow(dropped), 10u128.pow(dropped));
    let is_up = 2 * rest > one || 2 * rest == one && (is_more || kept % 2 == 1);
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format((kept + u128::from(is_up)) as u64).bytes();
    Decimal::from_digits(units < 0, digits, scale - i64::from(dropped))
}

#[cfg(test)]
mod tests {
    use super::super::tests::number;

    #[test]
    fn quotients_are_rounded_once() {
        for (a, b, quotient) in [
            ("2", "3", "0.666666666666667"),
            ("-10", "4", "-2.5"),
            ("0", "7", "0"),
            ("1.000000000000005", "1", "1"),
            ("1.000000000000015", "1", "1.00000000000002"),
            ("1.00000000000000500000000000000000000000000001", "1", "1.00000000000001"),
            ("1e40", "3", "3333333333333330000000000000000000000000"),
            ("1e-20", "8", "0.00000000000000000000125"),
        ] {
            assert_eq!(number(a).divided_by(&number(b)).to_string(), quotient);
        }
        for (a, b, root) in [
            ("4", "2", "1.4142135623731"),
            ("0", "2", "0"),
            ("9e-40", "4", "0.000000000000000000015"),
            ("1e41", "10", "100000000000000000000"),
        ] {
            assert_eq!(number(a).root_of_ratio(&number(b)).to_string(), root);
        }
    }
}
