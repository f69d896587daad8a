//! A short number in one word, for code that sorts millions of them.
//!
//! This is an order-preserving encoding, like a decimal float in offset binary. The number's digits
//! are shifted left until there are 16, which gives the mantissa. Its magnitude is an exponent and
//! then the mantissa, and that is added to the word of zero, or subtracted from it:
//!
//! ```text
//! | 32 ± exponent: 6 bits | ± mantissa: 54 bits | places: 4 bits |
//! ```
//!
//! The places are the number of digits that were written after the point. They let `1.50` be
//! printed as it came, and sort it after `1.5`, as the bytes of those rows would.

use std::hint::select_unpredictable;

use protocol::window;

use super::decimal::Decimal;
use super::units::{POWERS_OF_TEN, Units, count_digits};

/// A mantissa has exactly this many digits, unless it is 0.
const DIGITS: u32 = 16;
const MAX_PLACES: u32 = 15;
const MANTISSA_BITS: u32 = 54;
const PLACES_BITS: u32 = 4;
/// The number 0, without its places. It lies midway, so no word is negative.
const ZERO: i64 = 32 << MANTISSA_BITS;

/// Words sort as their numbers do, or in reverse if they were made as `descending`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Compact(pub u64);

/// A word's number, which is `mantissa` divided by ten to the `scale`.
struct Unpacked {
    is_negative: bool,
    mantissa: u64,
    scale: u32,
}

impl Compact {
    /// The number of bytes that [`Self::write_at`] may touch.
    pub const ROOM: usize = 40;

    /// Returns `None` for more than 16 digits, or more than 15 places.
    #[inline(always)]
    pub fn new(units: i64, scale: u32, descending: bool) -> Option<Compact> {
        let digits = count_digits(units);
        if digits > DIGITS || scale > MAX_PLACES {
            return None;
        }
        if units == 0 {
            return Some(Compact::with_places(ZERO, scale));
        }
        let mantissa = units.abs() * POWERS_OF_TEN[(DIGITS - digits) as usize];
        Some(Compact::pack((units < 0) != descending, mantissa, digits, scale))
    }

    /// `digits` is the number of digits before they were shifted to make the mantissa.
    #[inline(always)]
    fn pack(is_below_zero: bool, mantissa: i64, digits: u32, scale: u32) -> Compact {
        // This is the number of digits before the point, made positive by adding MAX_PLACES.
        let exponent = i64::from(digits + MAX_PLACES - scale);
        let magnitude = exponent << MANTISSA_BITS | mantissa;
        let offset = select_unpredictable(is_below_zero, -magnitude, magnitude);
        Compact::with_places(ZERO + offset, scale)
    }

    #[inline(always)]
    fn with_places(value: i64, places: u32) -> Compact {
        Compact((value as u64) << PLACES_BITS | u64::from(places))
    }

    #[inline(always)]
    fn without_places(self) -> i64 {
        (self.0 >> PLACES_BITS) as i64
    }

    #[inline(always)]
    fn places(self) -> usize {
        self.0 as usize % (1 << PLACES_BITS)
    }

    /// An ascending word with no places, and so the same one for all equal numbers.
    #[inline(always)]
    pub fn of_value(number: &Decimal) -> Option<Compact> {
        let Units::Small(units) = number.units else { return None };
        let word = Compact::new(units, number.scale, false)?;
        Some(Compact::with_places(word.without_places(), 0))
    }

    /// The word for a number that was read from `len` bytes, if [`Self::write`] will give those
    /// very bytes again. It will not for `07`, `.5` or `-0`.
    #[inline(always)]
    pub fn of_text(units: i64, scale: u32, len: usize, descending: bool) -> Option<Compact> {
        let is_negative = units < 0;
        let sign_and_point = usize::from(is_negative) + usize::from(scale > 0);
        // Unless the text starts with a zero or a point, its length says how many digits the number
        // has, which spares counting them. A mantissa of exactly 16 digits shows that this is so.
        let digits = len.wrapping_sub(sign_and_point);
        let full_mantissas = POWERS_OF_TEN[DIGITS as usize - 1]..POWERS_OF_TEN[DIGITS as usize];
        let shift = (DIGITS as usize).wrapping_sub(digits);
        if let Some(&power) = POWERS_OF_TEN[..DIGITS as usize].get(shift) {
            // `saturating_abs` would branch on the sign, which may be anything.
            let size = i64::try_from(units.unsigned_abs()).unwrap_or(i64::MAX);
            let mantissa = size.saturating_mul(power);
            if full_mantissas.contains(&mantissa) && digits > scale as usize {
                let is_below_zero = is_negative != descending;
                return Some(Compact::pack(is_below_zero, mantissa, digits as u32, scale));
            }
        }

        // What is left is `0` and the likes of `0.05`, which have one zero before the point.
        let usual_len = sign_and_point + count_digits(units).max(scale + 1) as usize;
        // The text of a zero with places may have a minus, which the units do not show.
        let is_zero_with_places = units == 0 && scale > 0;
        if len != usual_len || is_zero_with_places {
            return None;
        }
        Compact::new(units, scale, descending)
    }

    pub fn value(self, descending: bool) -> Decimal {
        let Unpacked { is_negative, mantissa, scale } = self.unpack(descending);
        let size = mantissa as i64;
        Decimal::new(if is_negative { -size } else { size }, scale)
    }

    /// Appends the number, with the places that it was written with.
    pub fn write(self, descending: bool, into: &mut Vec<u8>) {
        let mut text = [0; Compact::ROOM];
        let len = self.write_at(descending, &mut text);
        into.extend_from_slice(&text[..len]);
    }

    /// As [`Self::write`], at the start of `text`. Returns the length.
    ///
    /// Every copy has a fixed size, and the next one writes over what was too much. So the bytes
    /// beyond the length may be anything.
    #[inline(always)]
    pub fn write_at(self, descending: bool, text: &mut [u8; Compact::ROOM]) -> usize {
        let Unpacked { is_negative, mantissa, scale } = self.unpack(descending);
        let places = self.places();
        let digits = window::write_digits(mantissa);
        let mut put = |at: usize, bytes: &[u8]| text[at..at + bytes.len()].copy_from_slice(bytes);
        put(0, b"-");
        let start = usize::from(is_negative);

        if scale >= DIGITS {
            // The number is below 1, so its digits follow the point and some zeros.
            let zeros = (scale - DIGITS) as usize;
            put(start, b"0.000000000000000");
            put(start + "0.".len() + zeros, &digits);
            return start + "0".len() + usize::from(places > 0) + places;
        }
        let whole_digits = (DIGITS - scale) as usize;
        let point = start + whole_digits;
        put(start, &digits);
        if places == 0 {
            return point;
        }
        // A shift drops the whole digits. The remainder never wraps, since there are places too.
        let fraction = u128::from_le_bytes(digits) >> (8 * (whole_digits % 16));
        put(point, b".");
        put(point + 1, &fraction.to_le_bytes());
        point + 1 + places
    }

    #[inline(always)]
    fn unpack(self, descending: bool) -> Unpacked {
        let offset = self.without_places() - ZERO;
        let magnitude = offset.unsigned_abs();
        let exponent = (magnitude >> MANTISSA_BITS) as u32;
        Unpacked {
            is_negative: if descending { offset > 0 } else { offset < 0 },
            mantissa: magnitude % (1 << MANTISSA_BITS),
            scale: (DIGITS + MAX_PLACES).saturating_sub(exponent),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{Plain, number};
    use super::*;

    const SHORT_NUMBER: &str = "-?[019]{0,8}(\\.[019]{0,7})?";

    /// The word for a text that has one, after a check that its value and its text come back.
    fn word_of(text: &str, descending: bool) -> Option<Compact> {
        let plain = Plain::parse(text.as_bytes(), [0, text.len() as u32], b'.')?;
        assert_eq!(Compact::of_value(&number(text)).unwrap().value(false), number(text));
        let word = Compact::of_text(plain.units, plain.scale, text.len(), descending)?;
        let mut printed = Vec::new();
        word.write(descending, &mut printed);
        assert_eq!(printed, text.as_bytes());
        Some(word)
    }

    proptest! {
        #[test]
        fn words_sort_as_rows_do_and_come_back(
            a in SHORT_NUMBER,
            b in SHORT_NUMBER,
            descending: bool,
        ) {
            let ascending = |a: &str, b: &str| number(a).cmp(&number(b));
            if let Some(word_a) = word_of(&a, descending)
                && let Some(word_b) = word_of(&b, descending)
            {
                let by_value = if descending { ascending(&b, &a) } else { ascending(&a, &b) };
                prop_assert_eq!(word_a.cmp(&word_b), by_value.then(a.cmp(&b)));
            }
        }
    }

    #[test]
    fn only_the_usual_spelling_has_a_word() {
        for text in ["0", "7", "-7", "1.50", "0.05", "-0.5", "1234567890123456"] {
            assert!(word_of(text, false).is_some(), "{text}");
        }
        for text in ["07", ".5", "7.", "-0", "-.0", "00.5"] {
            assert!(word_of(text, false).is_none(), "{text}");
        }
    }
}
