//! What a quantile and a median are, for a whole column and for each group alike.
//!
//! The smallest of some values has rank 1.

use std::str::FromStr;

use record::{Decimal, Kind, Type, key};

/// A number from 0 to 1.
#[derive(Clone, PartialEq)]
pub struct Fraction(pub Decimal);

impl Fraction {
    pub fn new(number: Decimal) -> Option<Fraction> {
        (Decimal::ZERO..=Decimal::new(1, 0)).contains(&number).then_some(Fraction(number))
    }

    /// This share of `count`, exactly.
    pub fn of(&self, count: u64) -> Decimal {
        &self.0 * &count.into()
    }

    /// The rank of this quantile among `count` values, by the nearest-rank method.
    pub fn rank_among(&self, count: u64) -> u64 {
        self.of(count).ceiling().unwrap_or(0).max(1) as u64
    }
}

impl FromStr for Fraction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Fraction, Self::Err> {
        let number = Decimal::parse(text.as_bytes(), b'.').ok();
        number.and_then(Fraction::new).ok_or("it must be a number from 0 to 1")
    }
}

/// The ranks of the two middle values, which are the same if the count is odd.
pub fn middle_ranks(count: u64) -> [u64; 2] {
    [count.div_ceil(2), count / 2 + 1]
}

/// Appends the median, given the keys of the two middle values. Two texts have no mean, so theirs
/// is the lower one. Returns `None` if the keys are not of this type.
pub fn write_median(typed: &Type, [lower, upper]: [&[u8]; 2], into: &mut Vec<u8>) -> Option<()> {
    const HALF: Decimal = Decimal::new(5, 1);
    if typed.kind == Kind::Text {
        return typed.write_key(lower, &mut Vec::new(), into);
    }
    let sum = &key::read_number(lower, false)? + &key::read_number(upper, false)?;
    typed.write_value(&(&sum * &HALF), into);
    Some(())
}
