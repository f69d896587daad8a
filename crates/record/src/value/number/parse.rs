//! Reads a decimal in any spelling. This defines what a number is; the quicker readers of short
//! numbers must agree with it.

use std::fmt;

use super::count::parse_count;
use super::decimal::Decimal;

/// How far from the decimal point a digit may stand. It bounds the work that `1e999999999` asks
/// for.
pub const MAX_PLACES: i32 = 4999;

/// The same for a sum. Its terms may be squares, which have twice the places.
const MAX_PLACES_OF_SUM: i32 = 3 * MAX_PLACES;

/// No number of this many digits overflows an `i64`.
const MAX_SHORT_DIGITS: usize = 18;

#[derive(Debug, PartialEq)]
pub enum BadNumber {
    Malformed,
    OutOfRange,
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

impl Decimal {
    /// Reads `-12.5`, `+5`, `.5`, `1e3` and the like, with any spaces around them. `point` is the
    /// byte that stands for the decimal point.
    #[inline(always)]
    pub fn parse(text: &[u8], point: u8) -> Result<Decimal, BadNumber> {
        match parse_short(text, point) {
            Some(number) => Ok(number),
            None => parse_any(text, point, MAX_PLACES),
        }
    }

    /// Reads what [`Decimal::write`] wrote of a sum.
    #[inline]
    pub fn parse_sum(text: &[u8]) -> Option<Decimal> {
        parse_short(text, b'.').or_else(|| parse_any(text, b'.', MAX_PLACES_OF_SUM).ok())
    }
}

/// Reads a few digits, perhaps with a minus and a point, as nearly every number is. `None` says
/// only that the text is not of this form.
#[inline(always)]
fn parse_short(text: &[u8], point: u8) -> Option<Decimal> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    if unsigned.is_empty() || unsigned.len() > MAX_SHORT_DIGITS {
        return None;
    }
    let mut units = 0i64;
    let mut point_at = None;
    for (at, &byte) in unsigned.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..10 => units = 10 * units + i64::from(digit),
            _ if byte == point && point_at.is_none() && at > 0 => point_at = Some(at),
            _ => return None,
        }
    }
    let scale = point_at.map_or(0, |at| unsigned.len() - at - 1);
    let is_negative = unsigned.len() < text.len();
    Some(Decimal::new(if is_negative { -units } else { units }, scale as u32))
}

fn parse_any(text: &[u8], point: u8, max_places: i32) -> Result<Decimal, BadNumber> {
    let (is_negative, rest) = split_sign(text.trim_ascii());
    let (whole, rest) = split_digits(rest);
    let (fraction, rest) = match rest.strip_prefix(&[point]) {
        Some(after_point) => split_digits(after_point),
        None => (&[][..], rest),
    };
    if whole.is_empty() && fraction.is_empty() {
        return Err(BadNumber::Malformed);
    }
    let exponent = match rest {
        [] => 0,
        [b'e' | b'E', exponent @ ..] => parse_exponent(exponent)?,
        _ => return Err(BadNumber::Malformed),
    };

    // Zeros at either end are dropped, so that they do not count against the limit.
    let digits = whole.iter().chain(fraction).copied();
    let Some(leading_zeros) = digits.clone().position(|digit| digit != b'0') else {
        return Ok(Decimal::ZERO);
    };
    let trailing_zeros = digits.clone().rev().take_while(|&digit| digit == b'0').count();
    let significant = whole.len() + fraction.len() - leading_zeros - trailing_zeros;

    let places_after_point = fraction.len() as i64 - trailing_zeros as i64 - exponent;
    let places_before_point = significant as i64 - places_after_point;
    if places_after_point.max(places_before_point) > max_places.into() {
        return Err(BadNumber::OutOfRange);
    }
    let digits = digits.skip(leading_zeros).take(significant);
    Ok(Decimal::from_digits(is_negative, digits, places_after_point))
}

/// Reads what follows an `e`.
fn parse_exponent(text: &[u8]) -> Result<i64, BadNumber> {
    let (is_negative, unsigned) = split_sign(text);
    let (digits, rest) = split_digits(unsigned);
    if digits.is_empty() || !rest.is_empty() {
        return Err(BadNumber::Malformed);
    }
    let size = parse_count(digits).and_then(|size| u32::try_from(size).ok());
    let size = i64::from(size.ok_or(BadNumber::OutOfRange)?);
    Ok(if is_negative { -size } else { size })
}

/// Returns whether the text starts with a minus, and what follows any sign.
pub(super) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// Returns the digits that the text starts with, and what follows them.
pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Plain;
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

    proptest! {
        #[test]
        fn the_quicker_readers_agree(
            before in "[-.1x]{0,16}",
            text in "-?[0-9]{0,9}[.:/é]?[0-9]{0,9}\\.?",
        ) {
            let wanted = parse_any(text.as_bytes(), b'.', MAX_PLACES).ok();
            prop_assert_eq!(&Decimal::parse(text.as_bytes(), b'.').ok(), &wanted);

            let block = format!("{before}{text}");
            let span = [before.len() as u32, block.len() as u32];
            let plain = Plain::parse(block.as_bytes(), span, b'.').map(Plain::value);
            let fits_a_window = text.trim_start_matches('-').len() <= 16;
            prop_assert_eq!(plain, if fits_a_window { wanted } else { None });
        }
    }
}
