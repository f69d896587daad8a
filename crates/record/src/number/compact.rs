//! A short number in one word, for code that sorts millions of them.

use super::{Decimal, POWERS, Units};

const DIGITS: u32 = 16;
const MAX_SCALE: u32 = 15;
const MANTISSA_BITS: u32 = 54;
const SCALE_BITS: u32 = 4;
const ZERO: i64 = 32 << MANTISSA_BITS;

/// Words sort as their numbers do, and equal numbers by how many places they were written with:
///
/// ```text
/// | sign and exponent: 6 bits | 16 digits: 54 bits | places: 4 bits |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Compact(pub u64);

impl Compact {
    /// `None` for more than 16 digits or 15 places.
    #[inline(always)]
    pub fn new(units: i64, scale: u32, descending: bool) -> Option<Compact> {
        let digits = digits(units);
        if digits > DIGITS || scale > MAX_SCALE {
            return None;
        }
        let size = i64::from(digits + MAX_SCALE - scale) << MANTISSA_BITS
            | (units.abs() * POWERS[(DIGITS - digits) as usize]);
        let sign = if descending { -units.signum() } else { units.signum() };
        Some(Compact(((ZERO + sign * size) as u64) << SCALE_BITS | u64::from(scale)))
    }

    /// The same word for all equal numbers.
    #[inline(always)]
    pub fn of_value(number: &Decimal) -> Option<Compact> {
        let Units::Small(units) = number.units else { return None };
        Compact::new(units, number.scale, false)
            .map(|Compact(word)| Compact(word >> SCALE_BITS << SCALE_BITS))
    }

    /// Only if a text of `len` bytes for these units must be the one that [`Self::write`] gives.
    #[inline(always)]
    pub fn of_text(units: i64, scale: u32, len: usize, descending: bool) -> Option<Compact> {
        let shortest = u32::from(units < 0) + digits(units).max(scale + 1) + u32::from(scale > 0);
        Compact::new(units, scale, descending)
            .filter(|_| len == shortest as usize && (units != 0 || scale == 0))
    }

    pub fn value(self, descending: bool) -> Decimal {
        let (mantissa, scale) = self.parts(descending);
        Decimal::new(mantissa, scale)
    }

    /// Appends the number with the places that it was written with.
    #[inline]
    pub fn write(self, descending: bool, into: &mut Vec<u8>) {
        let ((mantissa, scale), places) =
            (self.parts(descending), self.0 as usize % (1 << SCALE_BITS));
        // The digits are at the top of the mantissa, so none need be divided off.
        let (digits, whole) =
            (sixteen_digits(mantissa.unsigned_abs()), DIGITS as isize - scale as isize);
        let start = into.len() + usize::from(mantissa < 0);
        into.push(b'-');
        into.truncate(start);
        if whole > 0 {
            into.extend_from_slice(&digits);
            into.truncate(start + whole as usize);
        } else {
            into.push(b'0');
        }
        if places > 0 {
            into.push(b'.');
            let zeros = std::iter::repeat_n(b'0', whole.min(0).unsigned_abs());
            into.extend(zeros.chain(digits.into_iter().skip(whole.max(0) as usize)).take(places));
        }
    }

    /// Its units and scale, with all 16 digits.
    #[inline]
    fn parts(self, descending: bool) -> (i64, u32) {
        let signed = (self.0 >> SCALE_BITS) as i64 - ZERO;
        let (sign, size) =
            (if descending { -signed.signum() } else { signed.signum() }, signed.abs());
        (
            sign * (size & ((1 << MANTISSA_BITS) - 1)),
            (DIGITS + MAX_SCALE).saturating_sub((size >> MANTISSA_BITS) as u32),
        )
    }
}

/// In ASCII, with leading zeros. Each step halves all groups of digits at once.
#[inline(always)]
fn sixteen_digits(number: u64) -> [u8; 16] {
    let eight = |number: u64| {
        let fours = (number / 10_000) | (number % 10_000) << 32;
        let hundreds = (fours.wrapping_mul(10_486) >> 20) & 0x7F_0000_007F;
        let pairs = hundreds | fours.wrapping_sub(100 * hundreds) << 16;
        let tens = (pairs.wrapping_mul(103) >> 10) & 0x000F_000F_000F_000F;
        tens | pairs.wrapping_sub(10 * tens) << 8 | 0x3030_3030_3030_3030
    };
    (u128::from(eight(number / 100_000_000)) | u128::from(eight(number % 100_000_000)) << 64)
        .to_le_bytes()
}

/// Without the branches of `ilog10`: the bits give it, give or take one.
#[inline(always)]
fn digits(units: i64) -> u32 {
    let size = units.unsigned_abs() | 1;
    let low = (((64 - size.leading_zeros()) * 1233) >> 12).min(18);
    low + u32::from(size >= POWERS[low as usize] as u64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::parse_ending;
    use super::super::tests::number;
    use super::*;

    proptest! {
        #[test]
        fn words_sort_as_rows_do_and_come_back(texts in prop::array::uniform2("-?[019]{0,8}(\\.[019]{0,7})?"), descending: bool) {
            let [Some(a), Some(b)] = texts.each_ref().map(|text| {
                let (units, scale) = parse_ending(text.as_bytes(), text.len(), b'.')?;
                assert_eq!(Compact::of_value(&number(text)).unwrap().value(false), number(text));
                let (compact, mut back) = (Compact::of_text(units, scale, text.len(), descending)?, Vec::new());
                compact.write(descending, &mut back);
                assert_eq!(back, text.as_bytes());
                Some(compact)
            }) else { return Ok(()) };
            let by_value = number(&texts[0]).cmp(&number(&texts[1]));
            prop_assert_eq!(a.cmp(&b), if descending { by_value.reverse() } else { by_value }.then(texts[0].cmp(&texts[1])));
        }
    }
}
