//! The exact operations that expressions need besides sums and products.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Rem};

use num_bigint::BigInt;

use super::decimal::Decimal;
use super::parse::MAX_PLACES;
use super::units::{POWERS_OF_TEN, Units};

#[derive(Clone, Copy)]
pub enum Rounding {
    Down,
    Up,
    HalfAwayFromZero,
}

impl Decimal {
    /// How it stands to zero.
    #[inline]
    pub fn sign(&self) -> Ordering {
        match &self.units {
            Units::Small(units) => units.cmp(&0),
            Units::Wide { high, .. } if *high < 0 => Ordering::Less,
            Units::Wide { .. } => Ordering::Greater,
            Units::Big(units) => units.as_ref().cmp(&BigInt::ZERO),
        }
    }

    pub fn abs(&self) -> Decimal {
        if self.sign().is_lt() { -self.clone() } else { self.clone() }
    }

    /// The number as an `i64`, if it is whole and fits.
    #[inline]
    pub fn to_whole(&self) -> Option<i64> {
        if let Decimal { units: Units::Small(units), scale: 0 } = self {
            return Some(*units);
        }
        let whole = i64::try_from(self.ceiling()?).ok()?;
        (*self == Decimal::from(whole)).then_some(whole)
    }

    /// Its units and its scale, if the units fit a word.
    #[inline(always)]
    pub fn to_small(&self) -> Option<(i64, u32)> {
        let Units::Small(units) = self.units else { return None };
        Some((units, self.scale))
    }

    pub fn is_whole(&self) -> bool {
        self.scale == 0 || self.round(0, Rounding::Down) == *self
    }

    /// Whether no digit stands more than [`MAX_PLACES`] from the point, as in any number that is
    /// read. Zeros at the end of a fraction are dropped here, so that they cannot pile up.
    #[inline(always)]
    pub fn within_limit(self) -> Option<Decimal> {
        if self.scale <= MAX_PLACES as u32 && !matches!(self.units, Units::Big(_)) {
            return Some(self);
        }
        self.read_again()
    }

    #[cold]
    fn read_again(self) -> Option<Decimal> {
        Decimal::parse(self.to_string().as_bytes(), b'.').ok()
    }

    /// Its first digits, which are at most `count` and at most 38, as a whole number with its sign.
    pub fn leading_digits(&self, count: usize) -> (i128, u32) {
        self.with_digits(|parts| {
            let digits = &parts.digits[..count.min(parts.digits.len())];
            let size = digits.iter().fold(0, |size, digit| 10 * size + i128::from(digit - b'0'));
            (if parts.is_negative { -size } else { size }, digits.len() as u32)
        })
    }

    /// The whole quotient, which is rounded towards zero, and the remainder. The divisor must not
    /// be 0.
    #[inline]
    pub fn div_rem(&self, divisor: &Decimal) -> (Decimal, Decimal) {
        let scale = self.scale.max(divisor.scale);
        let (quotient, remainder) = match self.units_at(scale).zip(divisor.units_at(scale)) {
            Some((dividend, divisor)) if dividend != i128::MIN => {
                (Units::new(dividend / divisor), Units::new(dividend % divisor))
            }
            _ => {
                let dividend = self.big_units_at(scale);
                let divisor = divisor.big_units_at(scale);
                (Units::from_big(&dividend / &divisor), Units::from_big(dividend % divisor))
            }
        };
        (Decimal { units: quotient, scale: 0 }, Decimal { units: remainder, scale })
    }

    /// Rounds to so many places after the point, or before it if they are negative.
    pub fn round(&self, places: i64, rounding: Rounding) -> Decimal {
        // Beyond this, any number is less than half of the last place that is kept.
        let places = places.max(-i64::from(MAX_PLACES) - 2);
        let Ok(dropped @ 1..) = u32::try_from(i64::from(self.scale) - places) else {
            return self.clone();
        };
        if let Units::Small(units) = self.units
            && let Some(&last_place) = POWERS_OF_TEN.get(dropped as usize)
            && let Ok(scale) = u32::try_from(places)
        {
            return Decimal::new(rounded_quotient(units, last_place, rounding), scale);
        }

        // The remainder is doubled, which must not overflow.
        let last_place = 10i128.checked_pow(dropped).filter(|&place| place < i128::MAX / 2);
        let units = match self.units.to_i128().zip(last_place) {
            Some((units, last_place)) => Units::new(rounded_quotient(units, last_place, rounding)),
            None => {
                let last_place = BigInt::from(10).pow(dropped);
                Units::from_big(rounded_quotient(self.units.to_big(), last_place, rounding))
            }
        };
        match u32::try_from(places) {
            Ok(scale) => Decimal { units, scale },
            Err(_) => &Decimal { units, scale: 0 } * &Decimal::power_of_ten(-places),
        }
    }

    pub fn power_of_ten(exponent: i64) -> Decimal {
        match u32::try_from(-exponent) {
            Ok(scale) => Decimal::new(1, scale),
            Err(_) => Decimal::from_digits(false, b"1".iter().copied(), -exponent),
        }
    }

    /// The exact power, by repeated squaring. The caller must see that it is not too long.
    pub fn pow(&self, exponent: u32) -> Decimal {
        let mut power = Decimal::new(1, 0);
        for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
            power = &power * &power;
            if exponent >> bit & 1 == 1 {
                power = &power * self;
            }
        }
        power
    }
}

/// The divisor must be positive.
fn rounded_quotient<T>(dividend: T, divisor: T, rounding: Rounding) -> T
where
    T: Clone + Ord + From<i8> + Add<Output = T> + Mul<Output = T>,
    T: Div<Output = T> + Rem<Output = T>,
{
    let remainder = dividend.clone() % divisor.clone();
    let sign = remainder.cmp(&T::from(0)) as i8;
    let goes_away_from_zero = match rounding {
        Rounding::Down => sign < 0,
        Rounding::Up => sign > 0,
        Rounding::HalfAwayFromZero => remainder * T::from(2 * sign) >= divisor,
    };
    dividend / divisor + T::from(if goes_away_from_zero { sign } else { 0 })
}
