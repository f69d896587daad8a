//! The one number parser. Numbers are exact decimals, of any length.

use std::fmt;

/// How far from the decimal point a digit may stand. It bounds the work that `1e999999999` asks for.
pub(crate) const MAX_PLACES: i32 = 4999;

/// A number as its significant digits: the value is `0.DIGITS` times ten to the `exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Number<'a> {
    pub(crate) negative: bool,
    /// The digits from before and after the point. Together they neither start nor end with 0.
    digits: [&'a [u8]; 2],
    pub(crate) exponent: i32,
}

#[derive(Debug, PartialEq)]
pub enum BadNumber {
    Malformed,
    OutOfRange,
}

impl<'a> Number<'a> {
    /// Reads `-12.5`, `+5`, `.5`, `1e3` and the like, with any spaces around them.
    pub fn parse(text: &'a [u8]) -> Result<Number<'a>, BadNumber> {
        let (negative, rest) = split_sign(text.trim_ascii());
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let shift = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return Err(BadNumber::Malformed),
            [] => 0,
            [b'e' | b'E', exponent @ ..] => parse_exponent(exponent)?,
            _ => return Err(BadNumber::Malformed),
        };
        let whole = trim_leading_zeros(whole);
        let significant = if whole.is_empty() { trim_leading_zeros(fraction) } else { fraction };
        let exponent = whole.len() as i64 - (fraction.len() - significant.len()) as i64 + shift;
        let digits = match trim_trailing_zeros(significant) {
            [] => [trim_trailing_zeros(whole), &[]],
            fraction => [whole, fraction],
        };
        let count = (digits[0].len() + digits[1].len()) as i64;
        if count == 0 {
            return Ok(Number { negative: false, digits, exponent: 0 });
        }
        if exponent.max(count - exponent) > i64::from(MAX_PLACES) {
            return Err(BadNumber::OutOfRange);
        }
        Ok(Number { negative, digits, exponent: exponent as i32 })
    }

    pub fn is_zero(&self) -> bool {
        self.digits.iter().all(|part| part.is_empty())
    }

    /// The significant digits, in ASCII.
    pub(crate) fn digits(&self) -> impl Iterator<Item = u8> {
        self.digits[0].iter().chain(self.digits[1]).copied()
    }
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

fn trim_leading_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

fn trim_trailing_zeros(digits: &[u8]) -> &[u8] {
    &digits[..digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)]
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
        for text in
            ["", " ", "-", ".", "1,5", "1 2", "NaN", "inf", "0x10", "1e", "1e+", "e5", "--1"]
        {
            assert_eq!(Number::parse(text.as_bytes()).err(), Some(BadNumber::Malformed), "{text}");
        }
        for text in ["1e4999", "1e-5000", "1e99999999999999999999"] {
            assert_eq!(Number::parse(text.as_bytes()).err(), Some(BadNumber::OutOfRange), "{text}");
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
