//! What each aggregate keeps of a group. States merge in any order, to the same result.

use record::{Decimal, Type, parse_count, push_count};

use super::values::Value;
pub use crate::shared::hyperloglog::Sketch;

pub trait State: Default {
    type Value: Value;

    fn add(&mut self, value: &Self::Value);

    /// Appends it as text with no tab.
    fn write(&self, into: &mut Vec<u8>);

    fn merge(&mut self, text: &[u8]) -> Option<()>;

    /// Appends the aggregate, or nothing if it has no value.
    fn finish(&self, typed: &Type, into: &mut Vec<u8>);

    /// It is 0 for a new state.
    fn heap_bytes(&self) -> usize {
        0
    }
}

#[derive(Default)]
pub struct Count(u64);

impl State for Count {
    type Value = bool;

    fn add(&mut self, &counts: &bool) {
        self.0 += u64::from(counts);
    }

    fn write(&self, into: &mut Vec<u8>) {
        push_count(into, self.0);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        self.0 = self.0.checked_add(parse_count(text)?)?;
        Some(())
    }

    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        self.write(into);
    }
}

#[derive(Default)]
pub struct Sum(Option<Decimal>);

impl State for Sum {
    type Value = Option<Decimal>;

    #[inline(always)]
    fn add(&mut self, value: &Option<Decimal>) {
        match (&mut self.0, value) {
            (Some(sum), Some(value)) => *sum += value,
            (None, Some(value)) => self.0 = Some(value.clone()),
            (_, None) => {}
        }
    }

    fn write(&self, into: &mut Vec<u8>) {
        self.0.iter().for_each(|sum| sum.write(into));
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        optional_number(text).map(|value| self.add(&value))
    }

    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        self.write(into);
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Decimal::heap_bytes)
    }
}

#[derive(Default)]
pub struct Mean(Count, Sum);

impl State for Mean {
    type Value = Option<Decimal>;

    #[inline(always)]
    fn add(&mut self, value: &Option<Decimal>) {
        self.0.add(&value.is_some());
        self.1.add(value);
    }

    fn write(&self, into: &mut Vec<u8>) {
        write_both(&self.0, &self.1, into);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        merge_both(&mut self.0, &mut self.1, text)
    }

    fn finish(&self, typed: &Type, into: &mut Vec<u8>) {
        if let Mean(Count(count @ 1..), Sum(Some(sum))) = self {
            typed.write_value(&sum.divided_by(&Decimal::from(*count)), into);
        }
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.1.heap_bytes()
    }
}

/// The sample variance or its root, from exact sums of the values and of their squares.
#[derive(Default)]
pub struct Spread<const ROOT: bool>(Mean, Sum);

impl<const ROOT: bool> State for Spread<ROOT> {
    type Value = Option<Decimal>;

    fn add(&mut self, value: &Option<Decimal>) {
        self.0.add(value);
        self.1.add(&value.as_ref().map(|value| value * value));
    }

    fn write(&self, into: &mut Vec<u8>) {
        write_both(&self.0, &self.1, into);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        merge_both(&mut self.0, &mut self.1, text)
    }

    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        let Spread(Mean(Count(count @ 2..), Sum(Some(sum))), Sum(Some(squares))) = self else {
            return;
        };
        let mut spread = &Decimal::from(*count) * squares;
        spread += &-(sum * sum);
        let pairs = &Decimal::from(*count) * &Decimal::from(count - 1);
        if ROOT { spread.root_of_ratio(&pairs) } else { spread.divided_by(&pairs) }.write(into);
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes() + self.1.heap_bytes()
    }
}

#[derive(Default)]
pub struct Extreme<const MAX: bool>(Option<Decimal>);

impl<const MAX: bool> State for Extreme<MAX> {
    type Value = Option<Decimal>;

    #[inline]
    fn add(&mut self, value: &Option<Decimal>) {
        if value.is_some()
            && (self.0.is_none() || if MAX { *value > self.0 } else { *value < self.0 })
        {
            self.0.clone_from(value);
        }
    }

    fn write(&self, into: &mut Vec<u8>) {
        self.0.iter().for_each(|value| value.write(into));
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        optional_number(text).map(|value| self.add(&value))
    }

    fn finish(&self, typed: &Type, into: &mut Vec<u8>) {
        self.0.iter().for_each(|value| typed.write_value(value, into));
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Decimal::heap_bytes)
    }
}

#[derive(Default)]
pub struct TextExtreme<const MAX: bool>(Vec<u8>);

impl<const MAX: bool> State for TextExtreme<MAX> {
    type Value = Vec<u8>;

    fn add(&mut self, value: &Vec<u8>) {
        self.merge(value);
    }

    fn write(&self, into: &mut Vec<u8>) {
        into.extend_from_slice(&self.0);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        if !text.is_empty() && (self.0.is_empty() || (text > &self.0[..]) == MAX) {
            text.clone_into(&mut self.0);
        }
        Some(())
    }

    fn finish(&self, typed: &Type, into: &mut Vec<u8>) {
        typed.write_key(&self.0, &mut Vec::new(), into);
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.0.capacity().next_multiple_of(32)
    }
}

impl State for Sketch {
    type Value = Vec<u8>;

    fn add(&mut self, value: &Vec<u8>) {
        if !value.is_empty() {
            self.insert(value);
        }
    }

    fn write(&self, into: &mut Vec<u8>) {
        self.write_text(into);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        self.merge_text(text)
    }

    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        push_count(into, self.estimate());
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.memory()
    }
}

/// The outer `None` is for text that is no state.
#[inline]
fn optional_number(text: &[u8]) -> Option<Option<Decimal>> {
    if text.is_empty() { Some(None) } else { Decimal::parse_sum(text).map(Some) }
}

fn write_both(first: &impl State, last: &Sum, into: &mut Vec<u8>) {
    first.write(into);
    into.push(b' ');
    last.write(into);
}

fn merge_both(first: &mut impl State, last: &mut Sum, text: &[u8]) -> Option<()> {
    let space = text.iter().rposition(|&byte| byte == b' ')?;
    first.merge(&text[..space]).and(last.merge(&text[space + 1..]))
}
