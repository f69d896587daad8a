//! Exact decimals, of any length.

mod compact;
mod parse;
mod ratio;

use std::cmp::Ordering;
use std::ops::{AddAssign, Mul, Neg};

use num_bigint::{BigInt, Sign};

pub use compact::Compact;
pub use parse::{BadNumber, MAX_PLACES, Plain, parse_count};

/// `units` divided by ten to the `scale`.
#[derive(Clone, Debug)]
pub struct Decimal {
    units: Units,
    scale: u32,
}

#[derive(Clone, Debug)]
enum Units {
    Small(i64),
    /// Sums and squares come here, and still cost no allocation. In halves, to align as a word.
    Wide(i64, u64),
    Big(Box<BigInt>),
}

impl Units {
    #[inline]
    fn new(units: i128) -> Units {
        i64::try_from(units).map_or(Units::Wide((units >> 64) as i64, units as u64), Units::Small)
    }

    fn from_big(units: BigInt) -> Units {
        i128::try_from(&units).map_or_else(|_| Units::Big(Box::new(units)), Units::new)
    }
}

impl Decimal {
    pub const ZERO: Decimal = Decimal::new(0, 0);

    #[inline]
    pub const fn new(units: i64, scale: u32) -> Decimal {
        Decimal { units: Units::Small(units), scale }
    }

    /// The number with these ASCII digits, of which `scale` follow the point.
    pub(crate) fn from_digits(
        negative: bool,
        digits: impl Iterator<Item = u8> + Clone,
        scale: i64,
    ) -> Decimal {
        let zeros = std::iter::repeat_n(b'0', scale.min(0).unsigned_abs() as usize);
        let digits = digits.chain(zeros).map(|digit| digit - b'0');
        let small = digits
            .clone()
            .try_fold(0i128, |units, digit| units.checked_mul(10)?.checked_add(digit.into()));
        let units = small.map_or_else(
            || {
                Units::from_big(
                    BigInt::from_radix_be(Sign::Plus, &digits.collect::<Vec<_>>(), 10)
                        .unwrap_or_default(),
                )
            },
            Units::new,
        );
        let number = Decimal { units, scale: scale.max(0) as u32 };
        if negative { -number } else { number }
    }

    /// The units at a scale no lower than its own, if they fit.
    #[inline]
    pub fn units_at(&self, scale: u32) -> Option<i128> {
        let units = match self.units {
            Units::Small(units) => units.into(),
            Units::Wide(high, low) => i128::from(high) << 64 | i128::from(low),
            Units::Big(_) => return None,
        };
        match scale.checked_sub(self.scale)? {
            0 => Some(units),
            places => units.checked_mul(10i128.checked_pow(places)?),
        }
    }

    fn big_units_at(&self, scale: u32) -> BigInt {
        let units = match &self.units {
            Units::Big(units) => (**units).clone(),
            _ => self.units_at(self.scale).unwrap_or_default().into(),
        };
        units * BigInt::from(10).pow(scale - self.scale)
    }

    /// What it holds beyond its own size.
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        if let Units::Big(units) = &self.units { 64 + units.bits() as usize / 8 } else { 0 }
    }

    /// Gives `visit` the sign and the digits, which stand for `0.DIGITS` times ten to the exponent.
    #[inline]
    pub(crate) fn with_digits<T>(&self, visit: impl FnOnce(bool, &[u8], i32) -> T) -> T {
        let (mut buffer, long) = (itoa::Buffer::new(), std::cell::OnceCell::new());
        let (negative, digits) = match &self.units {
            Units::Small(units) => (*units < 0, buffer.format(units.unsigned_abs())),
            Units::Wide(high, _) => (
                *high < 0,
                buffer.format(self.units_at(self.scale).unwrap_or_default().unsigned_abs()),
            ),
            Units::Big(units) => {
                (units.sign() == Sign::Minus, &**long.get_or_init(|| units.magnitude().to_string()))
            }
        };
        visit(negative, digits.as_bytes(), digits.len() as i32 - self.scale as i32)
    }

    /// Appends it with no exponent and no trailing zeros.
    pub fn write(&self, into: &mut Vec<u8>) {
        self.with_digits(|negative, digits, exponent| {
            let (whole, fraction) = digits.split_at(exponent.max(0) as usize);
            into.extend(negative.then_some(b'-'));
            into.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
            if let Some(last) = fraction.iter().rposition(|&digit| digit != b'0') {
                into.push(b'.');
                into.extend(std::iter::repeat_n(b'0', exponent.min(0).unsigned_abs() as usize));
                into.extend_from_slice(&fraction[..=last]);
            }
        })
    }

    /// The least whole number that is not below it.
    pub fn ceiling(&self) -> Option<i128> {
        let (units, one) = (self.big_units_at(self.scale), BigInt::from(10).pow(self.scale));
        let towards_zero = &units / &one;
        i128::try_from(&towards_zero + i32::from(&towards_zero * &one < units)).ok()
    }

    #[cold]
    fn add_slowly(&mut self, other: &Decimal) {
        let scale = self.scale.max(other.scale);
        let sum =
            self.units_at(scale).zip(other.units_at(scale)).and_then(|(a, b)| a.checked_add(b));
        let big = || Units::from_big(self.big_units_at(scale) + other.big_units_at(scale));
        *self = Decimal { units: sum.map_or_else(big, Units::new), scale };
    }

    /// Both units at the larger scale, if that is cheap.
    #[inline(always)]
    fn aligned(&self, other: &Decimal) -> Option<(i64, i64, u32)> {
        let (&Units::Small(a), &Units::Small(b)) = (&self.units, &other.units) else { return None };
        if self.scale == other.scale {
            return Some((a, b, self.scale));
        }
        let scale = self.scale.max(other.scale);
        let raise =
            |units: i64, from: u32| units.checked_mul(*POWERS.get((scale - from) as usize)?);
        Some((raise(a, self.scale)?, raise(b, other.scale)?, scale))
    }
}

static POWERS: [i64; 19] = {
    let (mut powers, mut exponent) = ([1; 19], 1);
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

impl Default for Decimal {
    fn default() -> Decimal {
        Decimal::ZERO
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
        match (
            self.aligned(other).and_then(|(a, b, scale)| Some((a.checked_add(b)?, scale))),
            &mut self.units,
        ) {
            (Some(sum), Units::Small(units)) => (*units, self.scale) = sum,
            _ => self.add_slowly(other),
        }
    }
}

impl Mul for &Decimal {
    type Output = Decimal;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "scales add up")]
    fn mul(self, other: &Decimal) -> Decimal {
        let small = self
            .units_at(self.scale)
            .zip(other.units_at(other.scale))
            .and_then(|(a, b)| a.checked_mul(b));
        let big =
            || Units::from_big(self.big_units_at(self.scale) * other.big_units_at(other.scale));
        Decimal { units: small.map_or_else(big, Units::new), scale: self.scale + other.scale }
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
        if let Some((a, b, _)) = self.aligned(other) {
            return a.cmp(&b);
        }
        self.cmp_slowly(other)
    }
}

impl Decimal {
    #[cold]
    fn cmp_slowly(&self, other: &Decimal) -> Ordering {
        let scale = self.scale.max(other.scale);
        match self.units_at(scale).zip(other.units_at(scale)) {
            Some((a, b)) => a.cmp(&b),
            None => self.big_units_at(scale).cmp(&other.big_units_at(scale)),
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

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut text = Vec::new();
        self.write(&mut text);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

#[inline]
pub fn push_count(into: &mut Vec<u8>, count: u64) {
    match count {
        0..10 => into.push(b'0' + count as u8),
        _ => into.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    pub fn number(text: &str) -> Decimal {
        Decimal::parse(text.as_bytes(), b'.').unwrap()
    }

    proptest! {
        /// The model is whole numbers of a fixed tiny unit.
        #[test]
        fn arithmetic_is_exact(
            a in "-?[09]{1,45}(\\.[019]{1,25})?",
            b in "-?[019]{1,20}(\\.[09]{1,20})?",
        ) {
            let model = |text: &str| -> BigInt {
                let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
                format!("{whole}{fraction:0<50}").parse().unwrap()
            };
            let mut sum = number(&a);
            sum += &number(&b);
            prop_assert_eq!(model(&sum.to_string()), model(&a) + model(&b));
            let product = (&number(&a) * &number(&b)).to_string();
            prop_assert_eq!(model(&product) * model("1"), model(&a) * model(&b));
            prop_assert_eq!(number(&a).cmp(&number(&b)), model(&a).cmp(&model(&b)));
        }
    }

    #[test]
    fn numbers_print_plainly() {
        for (text, printed) in
            [("1.50", "1.5"), ("-0.00", "0"), ("1e3", "1000"), (" +.05e-1", "0.005"), ("007.", "7")]
        {
            assert_eq!(number(text).to_string(), printed);
        }
        assert_eq!(["-1.5", "0", "2.01"].map(|text| number(text).ceiling().unwrap()), [-1, 0, 3]);
    }
}
