//! The whole number inside a decimal, held in the smallest of three sizes that fits it.

use num_bigint::BigInt;

/// Ten to each exponent for which an `i64` can hold that.
pub static POWERS_OF_TEN: [i64; 19] = {
    let mut powers = [1; 19];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

#[derive(Clone, Debug)]
pub enum Units {
    Small(i64),
    /// An `i128`, so that long sums and squares still cost no allocation. It is held in halves,
    /// since its own alignment would make every decimal larger.
    Wide {
        high: i64,
        low: u64,
    },
    Big(Box<BigInt>),
}

impl Units {
    #[inline]
    pub fn new(units: i128) -> Units {
        match i64::try_from(units) {
            Ok(small) => Units::Small(small),
            Err(_) => Units::Wide { high: (units >> 64) as i64, low: units as u64 },
        }
    }

    pub fn from_big(units: BigInt) -> Units {
        match i128::try_from(&units) {
            Ok(wide) => Units::new(wide),
            Err(_) => Units::Big(Box::new(units)),
        }
    }

    /// `None` if they are too many.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        match *self {
            Units::Small(units) => Some(units.into()),
            Units::Wide { high, low } => Some(join_halves(high, low)),
            Units::Big(_) => None,
        }
    }

    pub fn to_big(&self) -> BigInt {
        match self {
            Units::Small(units) => BigInt::from(*units),
            Units::Wide { high, low } => BigInt::from(join_halves(*high, *low)),
            Units::Big(units) => BigInt::clone(units),
        }
    }
}

#[inline]
pub fn join_halves(high: i64, low: u64) -> i128 {
    i128::from(high) << 64 | i128::from(low)
}

/// The number of decimal digits, without the branches of `ilog10`.
///
/// The count of bits times log10(2), which is about 1233 / 4096, is right or one too low. One
/// comparison then settles it.
#[inline(always)]
pub fn count_digits(units: i64) -> u32 {
    // Setting the lowest bit gives 0 one digit, and changes no other count.
    let size = units.unsigned_abs() | 1;
    let bits = u64::BITS - size.leading_zeros();
    let estimate = ((bits * 1233) >> 12).min(POWERS_OF_TEN.len() as u32 - 1);
    estimate + u32::from(size >= POWERS_OF_TEN[estimate as usize] as u64)
}
