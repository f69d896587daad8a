//! Exact decimals of any length: a whole number of units and a scale, as in Java's `BigDecimal`.
//!
//! A sum of floats depends on the order of its terms, and so on how the input was split. These do
//! not. Each operation first tries machine words, and turns to big integers only on overflow.

use std::cmp::Ordering;
use std::fmt;
use std::iter::repeat_n;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use num_bigint::{BigInt, Sign};
use protocol::window;

use super::units::{POWERS_OF_TEN, Units, count_digits, join_halves};

/// A generous guess at what a big integer takes besides its digits.
const BIG_OVERHEAD_BYTES: usize = 64;

/// The least number that has too many digits for a window.
const WINDOW_LIMIT: u64 = 10u64.pow(16);

/// The number `units` divided by ten to the `scale`. Equal numbers may differ in scale.
#[derive(Clone, Debug)]
pub struct Decimal {
    pub(super) units: Units,
    pub(super) scale: u32,
}

/// A number as `0.DIGITS` times ten to the `exponent`.
pub(crate) struct Digits<'a> {
    pub is_negative: bool,
    /// They are ASCII. Only those of the number 0 start with a zero, but any may end in zeros.
    pub digits: &'a [u8],
    pub exponent: i32,
}

/// The units of two numbers at the same scale.
struct Aligned {
    left: i64,
    right: i64,
    scale: u32,
}

impl Decimal {
    pub const ZERO: Decimal = Decimal::new(0, 0);

    #[inline]
    pub const fn new(units: i64, scale: u32) -> Decimal {
        Decimal { units: Units::Small(units), scale }
    }

    /// As [`Self::new`], for units that may not fit a word.
    #[inline]
    pub fn from_units(units: i128, scale: u32) -> Decimal {
        Decimal { units: Units::new(units), scale }
    }

    /// The number with these ASCII digits, of which `scale` follow the point. A negative scale
    /// stands for zeros after them.
    pub(crate) fn from_digits(
        is_negative: bool,
        digits: impl Iterator<Item = u8> + Clone,
        scale: i64,
    ) -> Decimal {
        let zeros = repeat_n(b'0', scale.min(0).unsigned_abs() as usize);
        let values = digits.chain(zeros).map(|digit| digit - b'0');
        let append = |units: i128, value: u8| units.checked_mul(10)?.checked_add(value.into());
        let units = match values.clone().try_fold(0, append) {
            Some(units) => Units::new(if is_negative { -units } else { units }),
            None => {
                let sign = if is_negative { Sign::Minus } else { Sign::Plus };
                let values: Vec<u8> = values.collect();
                Units::from_big(BigInt::from_radix_be(sign, &values, 10).unwrap_or_default())
            }
        };
        Decimal { units, scale: scale.max(0) as u32 }
    }

    /// The number of digits after the point, with any zeros that it was written with.
    pub fn scale(&self) -> u32 {
        self.scale
    }

    /// The units at this scale. It is `None` if they overflow, or if the scale is below its own.
    #[inline]
    pub fn units_at(&self, scale: u32) -> Option<i128> {
        let units = self.units.to_i128()?;
        match scale.checked_sub(self.scale)? {
            0 => Some(units),
            places => units.checked_mul(10i128.checked_pow(places)?),
        }
    }

    /// The units at this scale, which must not be below its own.
    pub(super) fn big_units_at(&self, scale: u32) -> BigInt {
        self.units.to_big() * BigInt::from(10).pow(scale - self.scale)
    }

    /// The memory that it holds beyond its own size.
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        match &self.units {
            Units::Big(units) => BIG_OVERHEAD_BYTES + units.bits() as usize / 8,
            Units::Small(_) | Units::Wide { .. } => 0,
        }
    }

    /// Lends `visit` the digits. They are on the stack, unless the number is big.
    #[inline]
    pub(crate) fn with_digits<T>(&self, visit: impl FnOnce(Digits) -> T) -> T {
        let mut buffer = itoa::Buffer::new();
        let big_text;
        let (is_negative, digits) = match &self.units {
            Units::Small(units) => (*units < 0, buffer.format(units.unsigned_abs())),
            Units::Wide { high, low } => {
                (*high < 0, buffer.format(join_halves(*high, *low).unsigned_abs()))
            }
            Units::Big(units) => {
                big_text = units.magnitude().to_string();
                (units.sign() == Sign::Minus, big_text.as_str())
            }
        };
        let exponent = digits.len() as i32 - self.scale as i32;
        visit(Digits { is_negative, digits: digits.as_bytes(), exponent })
    }

    /// Appends it with no exponent, and no zeros at the end of a fraction.
    #[inline]
    pub fn write(&self, into: &mut Vec<u8>) {
        match self.units {
            Units::Small(units) if units.unsigned_abs() < WINDOW_LIMIT && self.scale < 16 => {
                write_short(units, self.scale as usize, into);
            }
            _ => self.write_any(into),
        }
    }

    fn write_any(&self, into: &mut Vec<u8>) {
        self.with_digits(|Digits { is_negative, digits, exponent }| {
            if is_negative {
                into.push(b'-');
            }
            let (whole, fraction) = digits.split_at(exponent.max(0) as usize);
            into.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
            if let Some(last) = fraction.iter().rposition(|&digit| digit != b'0') {
                let leading_zeros = exponent.min(0).unsigned_abs() as usize;
                into.push(b'.');
                into.extend(repeat_n(b'0', leading_zeros));
                into.extend_from_slice(&fraction[..=last]);
            }
        })
    }

    /// The least whole number that is not below it, if an `i128` can hold that.
    pub fn ceiling(&self) -> Option<i128> {
        if let Some((units, one)) = self.units.to_i128().zip(10i128.checked_pow(self.scale)) {
            return Some(units.div_euclid(one) + i128::from(units.rem_euclid(one) > 0));
        }
        let units = self.units.to_big();
        let one = BigInt::from(10).pow(self.scale);
        // The division rounds towards zero, which is downwards only for a positive number.
        let mut whole = &units / &one;
        if &whole * &one < units {
            whole += 1;
        }
        i128::try_from(whole).ok()
    }

    /// Brings two numbers to the greater of their scales, if each then fits in a word.
    #[inline(always)]
    fn aligned(&self, other: &Decimal) -> Option<Aligned> {
        let Units::Small(left) = self.units else { return None };
        let Units::Small(right) = other.units else { return None };
        if self.scale == other.scale {
            return Some(Aligned { left, right, scale: self.scale });
        }
        let scale = self.scale.max(other.scale);
        let raise = |units: i64, own_scale: u32| {
            units.checked_mul(*POWERS_OF_TEN.get((scale - own_scale) as usize)?)
        };
        Some(Aligned { left: raise(left, self.scale)?, right: raise(right, other.scale)?, scale })
    }

    #[cold]
    fn add_beyond_a_word(&mut self, other: &Decimal) {
        let scale = self.scale.max(other.scale);
        let units = if let Some(left) = self.units_at(scale)
            && let Some(right) = other.units_at(scale)
            && let Some(sum) = left.checked_add(right)
        {
            Units::new(sum)
        } else {
            Units::from_big(self.big_units_at(scale) + other.big_units_at(scale))
        };
        *self = Decimal { units, scale };
    }

    fn mul_beyond_a_word(&self, other: &Decimal) -> Decimal {
        let units = if let Some(left) = self.units.to_i128()
            && let Some(right) = other.units.to_i128()
            && let Some(product) = left.checked_mul(right)
        {
            Units::new(product)
        } else {
            Units::from_big(self.units.to_big() * other.units.to_big())
        };
        Decimal { units, scale: self.scale + other.scale }
    }

    #[cold]
    fn cmp_beyond_a_word(&self, other: &Decimal) -> Ordering {
        let scale = self.scale.max(other.scale);
        match (self.units_at(scale), other.units_at(scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.big_units_at(scale).cmp(&other.big_units_at(scale)),
        }
    }
}

/// Appends a number whose digits fit a window. Each copy has a fixed size, and is then cut back.
///
/// The lengths are worked out without the digits, so what follows need not wait for those.
fn write_short(units: i64, mut places: usize, into: &mut Vec<u8>) {
    let mut size = units.unsigned_abs();
    while places > 0 && size.is_multiple_of(10) {
        size /= 10;
        places -= 1;
    }
    let digits = u128::from_le_bytes(window::write_digits(size));
    let point = 16 - places;
    let start = 16 - (count_digits(size as i64) as usize).max(places + 1);
    let push_digits = |into: &mut Vec<u8>, from: usize, to: usize| {
        let len = into.len() + to - from;
        into.extend_from_slice(&(digits >> (8 * from)).to_le_bytes());
        into.truncate(len);
    };
    if units < 0 {
        into.push(b'-');
    }
    push_digits(into, start, point);
    if places > 0 {
        into.push(b'.');
        push_digits(into, point, 16);
    }
}

impl Default for Decimal {
    fn default() -> Decimal {
        Decimal::ZERO
    }
}

impl From<i64> for Decimal {
    #[inline]
    fn from(whole: i64) -> Decimal {
        Decimal::new(whole, 0)
    }
}

impl From<u64> for Decimal {
    fn from(count: u64) -> Decimal {
        Decimal { units: Units::new(count.into()), scale: 0 }
    }
}

impl AddAssign<&Decimal> for Decimal {
    #[inline(always)]
    fn add_assign(&mut self, other: &Decimal) {
        // To set the word in place, and not the whole of `units`, spares the code that drops them.
        if let Some(Aligned { left, right, scale }) = self.aligned(other)
            && let Some(sum) = left.checked_add(right)
            && let Units::Small(units) = &mut self.units
        {
            *units = sum;
            self.scale = scale;
        } else {
            self.add_beyond_a_word(other);
        }
    }
}

impl Mul for &Decimal {
    type Output = Decimal;

    #[inline(always)]
    fn mul(self, other: &Decimal) -> Decimal {
        if let Units::Small(left) = self.units
            && let Units::Small(right) = other.units
            && let Some(product) = left.checked_mul(right)
        {
            return Decimal::new(product, self.scale + other.scale);
        }
        self.mul_beyond_a_word(other)
    }
}

impl Add for &Decimal {
    type Output = Decimal;

    #[inline(always)]
    fn add(self, other: &Decimal) -> Decimal {
        if let Some(Aligned { left, right, scale }) = self.aligned(other)
            && let Some(sum) = left.checked_add(right)
        {
            return Decimal::new(sum, scale);
        }
        let mut sum = self.clone();
        sum.add_beyond_a_word(other);
        sum
    }
}

impl Sub for &Decimal {
    type Output = Decimal;

    #[inline(always)]
    fn sub(self, other: &Decimal) -> Decimal {
        if let Some(Aligned { left, right, scale }) = self.aligned(other)
            && let Some(difference) = left.checked_sub(right)
        {
            return Decimal::new(difference, scale);
        }
        let mut difference = -other.clone();
        difference.add_beyond_a_word(self);
        difference
    }
}

impl Neg for Decimal {
    type Output = Decimal;

    fn neg(self) -> Decimal {
        &self * &Decimal::new(-1, 0)
    }
}

impl Ord for Decimal {
    #[inline(always)]
    fn cmp(&self, other: &Decimal) -> Ordering {
        match self.aligned(other) {
            Some(Aligned { left, right, .. }) => left.cmp(&right),
            None => self.cmp_beyond_a_word(other),
        }
    }
}

impl PartialOrd for Decimal {
    #[inline]
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Decimal) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        self.write(&mut text);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::number;
    use super::*;

    /// The model of a number is a whole count of one tiny unit, ten to the -50.
    fn model(text: &str) -> BigInt {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        format!("{whole}{fraction:0<50}").parse().unwrap()
    }

    proptest! {
        #[test]
        fn arithmetic_is_exact(
            a in "-?[09]{1,45}(\\.[019]{1,25})?",
            b in "-?[019]{1,20}(\\.[09]{1,20})?",
        ) {
            let mut sum = number(&a);
            sum += &number(&b);
            prop_assert_eq!(model(&sum.to_string()), model(&a) + model(&b));
            let product = &number(&a) * &number(&b);
            prop_assert_eq!(model(&product.to_string()) * model("1"), model(&a) * model(&b));
            prop_assert_eq!(number(&a).cmp(&number(&b)), model(&a).cmp(&model(&b)));
        }

        #[test]
        fn short_numbers_print_as_long_ones_do(text in "-?[019]{1,17}", scale in 0..18u32) {
            let number = Decimal::new(text.parse().unwrap(), scale);
            let mut wanted = Vec::new();
            number.write_any(&mut wanted);
            prop_assert_eq!(number.to_string().into_bytes(), wanted);
        }
    }

    #[test]
    fn numbers_print_plainly() {
        for (text, printed) in
            [("1.50", "1.5"), ("-0.00", "0"), ("1e3", "1000"), (" +.05e-1", "0.005"), ("007.", "7")]
        {
            assert_eq!(number(text).to_string(), printed);
        }
    }

    #[test]
    fn a_ceiling_is_never_below_its_number() {
        assert_eq!(["-1.5", "0", "2.01"].map(|text| number(text).ceiling().unwrap()), [-1, 0, 3]);
    }
}
