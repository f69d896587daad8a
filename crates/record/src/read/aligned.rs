//! Reads a column of short numbers that all have the same places, as prices and counts do.
//!
//! One loop loads the last bytes of each number as a word. A second one checks the words and joins
//! their digits pairwise (SWAR). It has no branch, so the compiler has it work on several words at
//! once. That takes a third of the time of [`Plain`](crate::Plain), with which it must agree.

use super::fixed::FixedPoint;
use super::mask::{BATCH, Mask};
use super::scan::instructions::Instructions;
use super::scan::vectors::{Scan, Vectors};
use crate::value::span::Span;

/// The most digits that a number may have, where a minus counts as one.
const DIGITS: usize = 8;
const EACH_BYTE: u64 = u64::from_le_bytes([1; DIGITS]);

/// The numbers of a batch as they are written. In a word, the first digit is the lowest byte.
pub struct Aligned {
    places: usize,
    point: u8,
    count: usize,
    /// The 8 bytes that end with each number, and those that end one byte earlier.
    last_bytes: [u64; BATCH],
    earlier_bytes: [u64; BATCH],
    lens: [u32; BATCH],
}

impl Aligned {
    /// Reads these pieces of `text`, which must all have the places of the `first`.
    /// `None` says only that they do not all have this form.
    #[inline(always)]
    pub fn read(
        text: &[u8],
        first: &[u8],
        spans: impl Iterator<Item = Span>,
        point: u8,
    ) -> Option<FixedPoint> {
        if !(1..=DIGITS + 1).contains(&first.len()) {
            return None;
        }
        let places = first.iter().rev().take(DIGITS).position(|&byte| byte == point).unwrap_or(0);
        let mut words = Aligned {
            places,
            point,
            count: 0,
            last_bytes: [0; BATCH],
            earlier_bytes: [0; BATCH],
            lens: [0; BATCH],
        };
        let mut count = 0;
        for (row, [start, end]) in (0..BATCH).zip(spans) {
            let bytes: &[u8; DIGITS + 1] = text.get(..end as usize)?.last_chunk()?;
            words.last_bytes[row] = u64::from_le_bytes(*bytes.last_chunk()?);
            words.earlier_bytes[row] = u64::from_le_bytes(*bytes.first_chunk()?);
            words.lens[row] = end - start;
            count = row + 1;
        }
        words.count = count;

        Instructions::best().run(&words)
    }
}

impl Scan for &Aligned {
    /// There is none unless all words were numbers.
    type Output = Option<FixedPoint>;

    #[inline(always)]
    fn run(self, _: impl Vectors) -> Option<FixedPoint> {
        let Aligned { places, point, count, last_bytes, earlier_bytes, lens } = self;
        let has_point = *places > 0;
        let fraction = if has_point { u64::MAX << (8 * (DIGITS - places)) } else { u64::MAX };
        let at_point = if has_point { 0xFF << (8 * (DIGITS - 1 - places)) } else { 0 };

        let mut units = Box::new([0; BATCH]);
        let mut faults = 0;
        for row in 0..BATCH.min(*count) {
            faults |= (last_bytes[row] ^ (EACH_BYTE * u64::from(*point))) & at_point;
            let without_point = (last_bytes[row] & fraction) | (earlier_bytes[row] & !fraction);
            let len = i64::from(lens[row]) - i64::from(has_point);

            // Shifting there and back drops the bytes before the number.
            let foreign_bits = (8 * (DIGITS as i64 - len)) as u64 % 64;
            let written = (without_point ^ (EACH_BYTE * u64::from(b'0'))) >> foreign_bits;
            let sign = -i64::from(written & 0xFF == u64::from(b'-' ^ b'0'));
            let digits = (written & !(sign as u64 & 0xFF)) << foreign_bits;

            // A byte above 9 has its highest bit set, before this addition or after it.
            faults |= (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
            let whole_digits = len + sign - *places as i64;
            faults |= u64::from(whole_digits < 1) | u64::from(len > DIGITS as i64);
            // This negates the size if `sign` is -1.
            units[row] = (joined(digits) as i64 ^ sign) - sign;
        }
        (faults == 0).then(|| FixedPoint::new(units, *places as u32, Mask::first(*count)))
    }
}

/// The number whose digits are the bytes of a word.
#[inline(always)]
fn joined(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    (fours & 0xFFFF) * 10_000 + (fours >> 32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::value::number::Decimal;

    fn read_one(before: &str, first: &str, number: &str) -> Option<Decimal> {
        let text = format!("{before}{number}");
        let span = [before.len() as u32, text.len() as u32];
        let numbers = Aligned::read(text.as_bytes(), first.as_bytes(), [span].into_iter(), b'.')?;
        Some(numbers.get(0))
    }

    proptest! {
        #[test]
        fn agrees_with_the_general_parser(
            before in "[-0-9.,]{10}",
            first in "[0-9]{1,3}(\\.[0-9]{0,3})?",
            number in "-?[0-9]{0,9}(\\.[0-9]{0,3})?|[-0-9./: ]{0,11}",
        ) {
            if let Some(value) = read_one(&before, &first, &number) {
                prop_assert_eq!(Ok(value), Decimal::parse(number.as_bytes(), b'.'));
            }
        }
    }

    #[test]
    fn reads_numbers_with_the_places_of_the_first() {
        assert_eq!(read_one("x,y,", "0.25", "-12345.67"), Some(Decimal::new(-1_234_567, 2)));
        assert_eq!(read_one("x,y,", "7", "12345678"), Some(Decimal::new(12_345_678, 0)));
        assert_eq!(read_one("some text,", "0.25", "1.5"), None);
    }
}
