//! The one number parser.

use std::fmt;
use std::hint::select_unpredictable;
use std::num::NonZeroU32;

use protocol::window;

use super::Decimal;
use crate::read::rows::Span;

/// How far from the decimal point a digit may stand. It bounds the work that `1e999999999` asks for.
pub const MAX_PLACES: i32 = 4999;

#[derive(Debug, PartialEq)]
pub enum BadNumber {
    Malformed,
    OutOfRange,
}

impl Decimal {
    /// Reads `-12.5`, `+5`, `.5`, `1e3` and the like, with any spaces around them.
    #[inline(always)]
    pub fn parse(text: &[u8], point: u8) -> Result<Decimal, BadNumber> {
        parse_plain(text, point).map_or_else(|| parse_any(text, point, MAX_PLACES), Ok)
    }

    /// Reads what [`Decimal::write`] wrote of a sum, whose terms may be squares.
    #[inline]
    pub fn parse_sum(text: &[u8]) -> Option<Decimal> {
        parse_plain(text, b'.').or_else(|| parse_any(text, b'.', 3 * MAX_PLACES).ok())
    }
}

/// A number that is written as up to 16 digits, perhaps with a minus and a point. Nearly all are.
#[derive(Clone, Copy)]
pub struct Plain {
    pub units: i64,
    pub scale: u32,
    /// Of its text.
    pub len: NonZeroU32,
}

impl Plain {
    /// It takes all digits at once, since a loop would mispredict the length of most numbers.
    #[inline(always)]
    pub fn parse(text: &[u8], [start, end]: Span, point: u8) -> Option<Plain> {
        let (through, len) = (&text[..end as usize], NonZeroU32::new(end - start)?);
        let is_negative = *through.get(start as usize)? == b'-';
        let digits = Some(len.get() as usize - usize::from(is_negative))
            .filter(|digits| (1..=16).contains(digits))?;
        let read = match through.last_chunk() {
            Some(last) => window::read_digits(last, digits, point),
            None => window::read_digits(&padded(through), digits, point),
        };
        // Only a point by itself has one byte, and none after the point.
        let (size, after) = read.filter(|&(_, after)| digits + after as usize > 1)?;
        let units = select_unpredictable(is_negative, -(size as i64), size as i64);
        Some(Plain { units, scale: after % 16, len })
    }

    #[inline(always)]
    pub fn value(self) -> Decimal {
        Decimal::new(self.units, self.scale)
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; 16] {
    let mut window = [0; 16];
    window[16 - text.len()..].copy_from_slice(text);
    window
}

/// Nearly every number is a few digits, perhaps with a minus and a point.
#[inline(always)]
fn parse_plain(text: &[u8], point: u8) -> Option<Decimal> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let (mut units, mut point_at) = (0i64, None);
    if digits.is_empty() || digits.len() > 18 {
        return None;
    }
    for (at, &byte) in digits.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..10 => units = 10 * units + i64::from(digit),
            _ if byte == point && point_at.is_none() && at > 0 => point_at = Some(at),
            _ => return None,
        }
    }
    let scale = point_at.map_or(0, |at| digits.len() - at - 1);
    Some(Decimal::new(if digits.len() < text.len() { -units } else { units }, scale as u32))
}

fn parse_any(text: &[u8], point: u8, max_places: i32) -> Result<Decimal, BadNumber> {
    let (negative, rest) = split_sign(text.trim_ascii());
    let (whole, rest) = split_digits(rest);
    let (fraction, rest) = rest.strip_prefix(&[point]).map_or((&[][..], rest), split_digits);
    let shift = match rest {
        _ if whole.is_empty() && fraction.is_empty() => return Err(BadNumber::Malformed),
        [] => 0,
        [b'e' | b'E', exponent @ ..] => parse_exponent(exponent)?,
        _ => return Err(BadNumber::Malformed),
    };
    let digits = whole.iter().chain(fraction).copied();
    let Some(leading) = digits.clone().position(|digit| digit != b'0') else {
        return Ok(Decimal::ZERO);
    };
    let trailing = digits.clone().rev().take_while(|&digit| digit == b'0').count();
    let count = whole.len() + fraction.len() - leading - trailing;
    let scale = fraction.len() as i64 - trailing as i64 - shift;
    if scale.max(count as i64 - scale) > max_places.into() {
        return Err(BadNumber::OutOfRange);
    }
    Ok(Decimal::from_digits(negative, digits.skip(leading).take(count), scale))
}

/// Reads a count as Tabmill's own executables write it: digits alone.
#[inline]
pub fn parse_count(text: &[u8]) -> Option<u64> {
    let append = |count: u64, byte: &u8| {
        count.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
    };
    text.iter().try_fold(0, append).filter(|_| !text.is_empty())
}

fn parse_exponent(text: &[u8]) -> Result<i64, BadNumber> {
    let (negative, rest) = split_sign(text);
    let (digits @ [_, ..], []) = split_digits(rest) else { return Err(BadNumber::Malformed) };
    let size = parse_count(digits).and_then(|size| u32::try_from(size).ok());
    let size = i64::from(size.ok_or(BadNumber::OutOfRange)?);
    Ok(if negative { -size } else { size })
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

impl fmt::Display for BadNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            BadNumber::Malformed => f.write_str("is not a number"),
            BadNumber::OutOfRange => {
                write!(f, "has a digit more than {MAX_PLACES} places from the decimal point")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_no_number_is_refused() {
        let problem = |text: &str| Decimal::parse(text.as_bytes(), b'.').err();
        for text in [
            "", " ", "-", ".", "1,5", "1 2", "1.2.3", "NaN", "inf", "0x10", "1e", "1e+", "e5",
            "--1",
        ] {
            assert_eq!(problem(text), Some(BadNumber::Malformed), "{text}");
        }
        for text in ["1e4999", "1e-5000", "1e99999999999999999999"] {
            assert_eq!(problem(text), Some(BadNumber::OutOfRange), "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn whole_words_give_what_single_bytes_do(before in "[-.1x]{16}", text in "-?[0-9]{0,9}[.:/é]?[0-9]{0,9}\\.?") {
            let wanted = parse_any(text.as_bytes(), b'.', MAX_PLACES).ok();
            let found = Plain::parse(format!("{before}{text}").as_bytes(), [16, 16 + text.len() as u32], b'.');
            assert_eq!(found.map(Plain::value), wanted.filter(|_| text.trim_start_matches('-').len() <= 16));
        }
    }

    #[test]
    fn counts_never_wrap() {
        assert_eq!(parse_count(b"18446744073709551615"), Some(u64::MAX));
        for text in ["18446744073709551616", "", "-1", "1.0"] {
            assert_eq!(parse_count(text.as_bytes()), None);
        }
    }
}
