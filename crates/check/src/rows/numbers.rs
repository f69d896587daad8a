//! Tells rows that differ by the rounding of floating-point numbers from rows that really differ.

use std::cmp::Ordering;

use super::Row;

/// A sum of doubles depends on their order, but only by about this share.
const NOISE: f64 = 1e-11;
/// The same for a difference of large sums, such as a variance.
const CANCELLATION: f64 = 1e-9;
/// A decimal of at most this many characters has been rounded for printing.
const SHORT_DECIMAL_BYTES: usize = 12;
/// awk prints six digits, and a sum of a few such numbers is off by up to about this share.
const SIX_DIGITS: f64 = 1e-5;

/// How far apart two rows are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// They differ at most in the last digits of long decimals.
    Noise,
    /// Some decimal differs in the last digit that is printed, or by little more.
    Rounding,
    Real,
}

/// A row, taken apart into its numbers and all else.
pub struct Parsed<'a> {
    pub row: &'a Row,
    /// The row with a zero byte in place of each number.
    skeleton: Vec<u8>,
    numbers: Vec<Number<'a>>,
}

struct Number<'a> {
    text: &'a str,
    value: f64,
}

impl<'a> Parsed<'a> {
    pub fn new(row: &'a Row) -> Parsed<'a> {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b".-+".contains(byte);
        let mut parsed = Parsed { row, skeleton: Vec::new(), numbers: Vec::new() };
        for word in row.text.chunk_by(|a, b| is_in_word(a) == is_in_word(b)) {
            match Number::parse(word) {
                Some(number) => {
                    parsed.numbers.push(number);
                    parsed.skeleton.push(0);
                }
                None => parsed.skeleton.extend(word),
            }
        }
        parsed
    }

    /// An order in which rows that differ only by rounding have the same place among the others.
    pub fn compare(&self, other: &Parsed) -> Ordering {
        let by_numbers = |key: fn(&Number) -> f64| {
            let pairs = self.numbers.iter().zip(&other.numbers);
            pairs.fold(Ordering::Equal, |order, (a, b)| order.then(key(a).total_cmp(&key(b))))
        };
        let by_skeleton = self.skeleton.cmp(&other.skeleton);
        by_skeleton
            .then_with(|| by_numbers(|number| number.coarse()))
            .then_with(|| by_numbers(|number| number.value))
    }

    pub fn distance(&self, other: &Parsed) -> Distance {
        let is_alike = self.skeleton == other.skeleton
            && self.numbers.len() == other.numbers.len()
            && self.row.is_ended == other.row.is_ended;
        if !is_alike {
            return Distance::Real;
        }
        let distances = self.numbers.iter().zip(&other.numbers).map(|(a, b)| a.distance(b));
        distances.max().unwrap_or(Distance::Noise)
    }
}

impl<'a> Number<'a> {
    fn parse(word: &'a [u8]) -> Option<Number<'a>> {
        let text = str::from_utf8(word).ok()?;
        let value = text.parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Number { text, value })
    }

    /// A whole number as it is, and any other without its last digits.
    fn coarse(&self) -> f64 {
        if self.is_whole() { self.value } else { f64::from(self.value as f32) }
    }

    /// Whether it is written as a count or an id is. Such a number is exact in any order.
    fn is_whole(&self) -> bool {
        !self.text.contains('.') && !self.text.contains("e-") && !self.text.contains("e+")
    }

    fn is_short(&self) -> bool {
        self.text.len() <= SHORT_DECIMAL_BYTES
    }

    /// How many digits it is printed with, from the first that is not 0.
    fn digits(&self) -> usize {
        let mantissa = self.text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.bytes().filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0').count()
    }

    /// What 1 in its last printed place is worth.
    fn last_place(&self) -> f64 {
        let (mantissa, exponent) = self.text.split_once(['e', 'E']).unwrap_or((self.text, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        10f64.powf(exponent.parse().unwrap_or(0.0) - decimals as f64)
    }

    fn distance(&self, other: &Number) -> Distance {
        if self.text == other.text {
            return Distance::Noise;
        }
        if self.is_whole() && other.is_whole() {
            return Distance::Real;
        }
        let gap = (self.value - other.value).abs();
        let are_short = self.is_short() && other.is_short();
        // The difference of two doubles is itself a little off.
        let one_place = 1.01 * self.last_place().min(other.last_place());
        let share = if self.digits().max(other.digits()) <= 6 { SIX_DIGITS } else { CANCELLATION };
        // What is left of a sum that should be 0 is small beside its terms, and not beside itself.
        if !are_short && gap <= NOISE * self.value.abs().max(1.0) {
            Distance::Noise
        } else if gap <= one_place.max(share * self.value.abs()) {
            Distance::Rounding
        } else {
            Distance::Real
        }
    }
}
