//! Reads a number of at most 8 digits whose places are known, as they are in a column of prices.
//!
//! The digits before the point and after it are loaded into one word, in which three
//! multiplications join them (SWAR). Knowing where the point stands halves the work of
//! [`Plain`](super::Plain), with which this must agree.

use crate::value::span::Span;

const DIGITS: usize = 8;
const EACH_BYTE: u64 = u64::from_le_bytes([1; DIGITS]);

pub struct Aligned {
    places: usize,
    point: u8,
    /// The bytes of a word that are the digits after the point. The first digit is the lowest byte.
    fraction: u64,
}

impl Aligned {
    /// For the numbers that have as many places as this one.
    pub fn like(number: &[u8], point: u8) -> Option<Aligned> {
        let places = number.iter().rev().take(DIGITS).position(|&byte| byte == point).unwrap_or(0);
        let fraction = if places == 0 { u64::MAX } else { u64::MAX << (8 * (DIGITS - places)) };
        (!number.is_empty()).then_some(Aligned { places, point, fraction })
    }

    pub fn scale(&self) -> u32 {
        self.places as u32
    }

    /// The units of a piece of `text`. `None` says only that it is no number of this form.
    #[inline(always)]
    pub fn parse(&self, text: &[u8], [start, end]: Span) -> Option<i64> {
        // These are the last bytes of a number with a minus, 8 digits and a point.
        let last: &[u8; DIGITS + 2] = text.get(..end as usize)?.last_chunk()?;
        let len = end.wrapping_sub(start) as usize;
        let is_negative = *last.get(last.len().wrapping_sub(len))? == b'-';
        let has_point = self.places > 0;
        let digit_count = len.wrapping_sub(usize::from(is_negative) + usize::from(has_point));
        if !(self.places + 1..=DIGITS).contains(&digit_count)
            || (has_point && last[last.len() - 1 - self.places % DIGITS] != self.point)
        {
            return None;
        }

        let word_at = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| last[at + byte]));
        let joined = (word_at(2) & self.fraction) | (word_at(1) & !self.fraction);
        let digits =
            (joined ^ (EACH_BYTE * u64::from(b'0'))) & (u64::MAX << (8 * (DIGITS - digit_count)));
        // A byte above 9 has its highest bit set, before this addition or after it.
        if (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80) != 0 {
            return None;
        }
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        let size = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64;
        Some(std::hint::select_unpredictable(is_negative, -size, size))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::value::number::Decimal;

    proptest! {
        #[test]
        fn agrees_with_the_general_parser(
            before in "[-0-9.,]{10}",
            first in "[0-9]{1,3}(\\.[0-9]{0,9})?",
            number in "-?[0-9]{0,9}(\\.[0-9]{0,3})?|[-0-9./: ]{0,11}",
        ) {
            let aligned = Aligned::like(first.as_bytes(), b'.').unwrap();
            let text = format!("{before}{number}");
            if let Some(units) = aligned.parse(text.as_bytes(), [10, text.len() as u32]) {
                let wanted = Decimal::parse(number.as_bytes(), b'.');
                prop_assert_eq!(Ok(Decimal::new(units, aligned.scale())), wanted);
            }
        }
    }

    #[test]
    fn reads_numbers_like_the_first() {
        let aligned = Aligned::like(b"0.25", b'.').unwrap();
        assert_eq!(aligned.parse(b"x,y,-123456.78", [4, 14]), Some(-12_345_678));
    }
}
