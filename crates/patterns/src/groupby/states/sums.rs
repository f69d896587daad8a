//! The states that are built on exact sums: the sum itself, the mean and the variance.
//!
//! Each one is the one before it and one more number. On the wire, a space comes between them:
//!
//! ```text
//! sum
//! count sum
//! count sum sum-of-squares
//! ```

use record::{Decimal, Type};

use super::counts::Count;
use super::state::State;

/// What a decimal takes on the heap, with the allocator's own word.
const BOX_BYTES: usize = size_of::<Decimal>() + 16;

/// A mapper holds one for each group, so it is half the size of a [`Decimal`].
#[derive(Default)]
pub enum Sum {
    /// The sum of no values, which is printed as an empty field and not as 0.
    #[default]
    Empty,
    Small {
        units: i64,
        scale: u32,
    },
    Large(Box<Decimal>),
}

impl Sum {
    fn value(&self) -> Option<Decimal> {
        match *self {
            Sum::Empty => None,
            Sum::Small { units, scale } => Some(Decimal::new(units, scale)),
            Sum::Large(ref sum) => Some(Decimal::clone(sum)),
        }
    }

    #[inline(always)]
    fn add_total(&mut self, _count: u64, total: Decimal) {
        self.add_number(&total);
    }

    #[inline(always)]
    fn add_number(&mut self, number: &Decimal) {
        match (&mut *self, number.to_small()) {
            (Sum::Empty, Some((units, scale))) => *self = Sum::Small { units, scale },
            (Sum::Small { units, scale }, Some((more, its_scale)))
                if *scale == its_scale
                    && let Some(sum) = units.checked_add(more) =>
            {
                *units = sum;
            }
            _ => self.add_any(number.clone()),
        }
    }

    #[inline(never)]
    fn add_any(&mut self, number: Decimal) {
        if let Sum::Large(sum) = self {
            return **sum += &number;
        }
        let sum = &self.value().unwrap_or_default() + &number;
        *self = match sum.to_small() {
            Some((units, scale)) => Sum::Small { units, scale },
            None => Sum::Large(Box::new(sum)),
        };
    }
}

impl State for Sum {
    type Value = Option<Decimal>;

    const ADD_TOTAL: Option<fn(&mut Sum, u64, Decimal)> = Some(Sum::add_total);

    #[inline(always)]
    fn add(&mut self, value: &Option<Decimal>) {
        if let Some(number) = value {
            self.add_number(number);
        }
    }

    #[inline]
    fn write(&self, into: &mut Vec<u8>) {
        match *self {
            Sum::Empty => {}
            Sum::Small { units, scale } => Decimal::new(units, scale).write(into),
            Sum::Large(ref sum) => sum.write(into),
        }
    }

    #[inline]
    fn merge(&mut self, text: &[u8]) -> Option<()> {
        if !text.is_empty() {
            self.add_number(&Decimal::parse_sum(text)?);
        }
        Some(())
    }

    #[inline]
    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        self.write(into);
    }

    #[inline(always)]
    fn heap_bytes(&self) -> usize {
        match self {
            Sum::Large(sum) => BOX_BYTES + sum.heap_bytes(),
            _ => 0,
        }
    }
}

#[derive(Default)]
pub struct Mean {
    count: Count,
    sum: Sum,
}

impl Mean {
    #[inline(always)]
    fn add_total(&mut self, count: u64, total: Decimal) {
        self.count.add_many(count);
        self.sum.add_total(count, total);
    }
}

impl State for Mean {
    type Value = Option<Decimal>;

    const ADD_TOTAL: Option<fn(&mut Mean, u64, Decimal)> = Some(Mean::add_total);

    #[inline(always)]
    fn add(&mut self, value: &Option<Decimal>) {
        self.count.add(&value.is_some());
        self.sum.add(value);
    }

    #[inline]
    fn write(&self, into: &mut Vec<u8>) {
        self.count.write(into);
        into.push(b' ');
        self.sum.write(into);
    }

    #[inline]
    fn merge(&mut self, text: &[u8]) -> Option<()> {
        let (count, sum) = split_at_last_space(text)?;
        self.count.merge(count)?;
        self.sum.merge(sum)
    }

    fn finish(&self, typed: &Type, into: &mut Vec<u8>) {
        let count = self.count.get();
        if count > 0
            && let Some(sum) = self.sum.value()
        {
            typed.write_value(&sum.divided_by(&Decimal::from(count)), into);
        }
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.sum.heap_bytes()
    }
}

/// The sample variance, by the textbook formula `(n·Σx² − (Σx)²) / (n·(n − 1))`.
///
/// In floating point that formula cancels away its digits, and Welford's method is used instead.
/// Here the sums are exact, so the only rounding is that of the last division.
#[derive(Default)]
pub struct Variance {
    mean: Mean,
    squares: Sum,
}

/// A quotient whose division has not been done yet.
struct Fraction {
    numerator: Decimal,
    denominator: Decimal,
}

impl Variance {
    /// The exact variance. Fewer than two values have none.
    fn exact(&self) -> Option<Fraction> {
        let count = self.mean.count.get();
        if count < 2 {
            return None;
        }
        let sum = &self.mean.sum.value()?;
        let squares = &self.squares.value()?;
        let mut numerator = &Decimal::from(count) * squares;
        numerator += &-(sum * sum);
        let denominator = &Decimal::from(count) * &Decimal::from(count - 1);
        Some(Fraction { numerator, denominator })
    }
}

impl State for Variance {
    type Value = Option<Decimal>;

    #[inline(always)]
    fn add(&mut self, value: &Option<Decimal>) {
        self.mean.add(value);
        self.squares.add(&value.as_ref().map(|value| value * value));
    }

    fn write(&self, into: &mut Vec<u8>) {
        self.mean.write(into);
        into.push(b' ');
        self.squares.write(into);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        let (mean, squares) = split_at_last_space(text)?;
        self.mean.merge(mean)?;
        self.squares.merge(squares)
    }

    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        if let Some(Fraction { numerator, denominator }) = self.exact() {
            numerator.divided_by(&denominator).write(into);
        }
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.mean.heap_bytes() + self.squares.heap_bytes()
    }
}

/// The sample standard deviation. It takes the root of the exact variance, and so rounds once.
#[derive(Default)]
pub struct Deviation(Variance);

impl State for Deviation {
    type Value = Option<Decimal>;

    #[inline(always)]
    fn add(&mut self, value: &Option<Decimal>) {
        self.0.add(value);
    }

    fn write(&self, into: &mut Vec<u8>) {
        self.0.write(into);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        self.0.merge(text)
    }

    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        if let Some(Fraction { numerator, denominator }) = self.0.exact() {
            numerator.root_of_ratio(&denominator).write(into);
        }
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

#[inline]
fn split_at_last_space(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let space = text.iter().rposition(|&byte| byte == b' ')?;
    Some((&text[..space], &text[space + 1..]))
}
