//! A short number in one word, for code that sorts millions of them.

use std::hint::select_unpredictable;

use protocol::window;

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
    /// What [`Self::write_at`] may touch.
    pub const ROOM: usize = 40;

    /// `None` for more than 16 digits or 15 places.
    #[inline(always)]
    pub fn new(units: i64, scale: u32, descending: bool) -> Option<Compact> {
        let digits = digits(units);
        if digits > DIGITS || scale > MAX_SCALE {
            return None;
        }
        let mantissa = units.abs() * POWERS[(DIGITS - digits) as usize];
        Some(match units {
            0 => Compact((ZERO as u64) << SCALE_BITS | u64::from(scale)),
            _ => Compact::of_parts((units < 0) != descending, mantissa, digits, scale),
        })
    }

    #[inline(always)]
    fn of_parts(is_mirrored: bool, mantissa: i64, digits: u32, scale: u32) -> Compact {
        let size = i64::from(digits + MAX_SCALE - scale) << MANTISSA_BITS | mantissa;
        Compact(
            ((ZERO + select_unpredictable(is_mirrored, -size, size)) as u64) << SCALE_BITS
                | u64::from(scale),
        )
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
        // Unless it starts with a zero or a point, the text says how many digits there are.
        let written = len.wrapping_sub(usize::from(units < 0) + usize::from(scale > 0));
        if let Some(power) = POWERS[..DIGITS as usize].get((DIGITS as usize).wrapping_sub(written))
            && let mantissa = units.saturating_abs().saturating_mul(*power)
            && (POWERS[DIGITS as usize - 1]..POWERS[DIGITS as usize]).contains(&mantissa)
            && written > scale as usize
        {
            return Some(Compact::of_parts(
                (units < 0) != descending,
                mantissa,
                written as u32,
                scale,
            ));
        }
        let shortest = u32::from(units < 0) + digits(units).max(scale + 1) + u32::from(scale > 0);
        Compact::new(units, scale, descending)
            .filter(|_| len == shortest as usize && (units != 0 || scale == 0))
    }

    pub fn value(self, descending: bool) -> Decimal {
        let (is_negative, mantissa, scale) = self.parts(descending);
        Decimal::new(if is_negative { -(mantissa as i64) } else { mantissa as i64 }, scale)
    }

    /// Appends the number with the places that it was written with.
    pub fn write(self, descending: bool, into: &mut Vec<u8>) {
        let mut text = [0; Compact::ROOM];
        let len = self.write_at(descending, &mut text);
        into.extend_from_slice(&text[..len]);
    }

    /// The same at the start of `text`. It returns the length, beyond which it leaves any bytes.
    #[inline(always)]
    pub fn write_at(self, descending: bool, text: &mut [u8; Compact::ROOM]) -> usize {
        let (is_negative, mantissa, scale) = self.parts(descending);
        let (places, start) = (self.0 as usize % (1 << SCALE_BITS), usize::from(is_negative));
        let mut put = |at: usize, bytes: &[u8]| text[at..at + bytes.len()].copy_from_slice(bytes);
        // The digits are at the top of the mantissa, so none need be divided off.
        let digits = window::write_digits(mantissa);
        put(0, b"-");
        let Some(whole @ 1..) = (DIGITS as usize).checked_sub(scale as usize) else {
            put(start, b"0.000000000000000");
            put(start + 2 + (scale - DIGITS) as usize, &digits);
            return start + 1 + usize::from(places > 0) + places;
        };
        put(start, &digits);
        if places == 0 {
            return start + whole;
        }
        put(start + whole, b".");
        put(start + whole + 1, &(u128::from_le_bytes(digits) >> (8 * (whole % 16))).to_le_bytes());
        start + whole + 1 + places
    }

    /// Whether it is negative, and its units and scale with all 16 digits.
    #[inline(always)]
    fn parts(self, descending: bool) -> (bool, u64, u32) {
        let signed = (self.0 >> SCALE_BITS) as i64 - ZERO;
        let size = signed.unsigned_abs();
        let scale = (DIGITS + MAX_SCALE).saturating_sub((size >> MANTISSA_BITS) as u32);
        (if descending { signed > 0 } else { signed < 0 }, size % (1 << MANTISSA_BITS), scale)
    }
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

    use super::super::Plain;
    use super::super::tests::number;
    use super::*;

    proptest! {
        #[test]
        fn words_sort_as_rows_do_and_come_back(texts in prop::array::uniform2("-?[019]{0,8}(\\.[019]{0,7})?"), descending: bool) {
            let [Some(a), Some(b)] = texts.each_ref().map(|text| {
                let Plain { units, scale, .. } = Plain::parse(text.as_bytes(), [0, text.len() as u32], b'.')?;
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
