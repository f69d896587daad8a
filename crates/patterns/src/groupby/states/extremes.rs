//! The states of `min` and `max`, which keep the best value so far.

use std::marker::PhantomData;

use record::{Decimal, Type};

use super::state::State;

/// The end of the order that is wanted. It is a type, so that no loop has to test for it.
pub trait End: Default {
    fn beats<T: PartialOrd + ?Sized>(value: &T, best: &T) -> bool;
}

#[derive(Default)]
pub struct Least;

impl End for Least {
    #[inline(always)]
    fn beats<T: PartialOrd + ?Sized>(value: &T, best: &T) -> bool {
        value < best
    }
}

#[derive(Default)]
pub struct Greatest;

impl End for Greatest {
    #[inline(always)]
    fn beats<T: PartialOrd + ?Sized>(value: &T, best: &T) -> bool {
        value > best
    }
}

/// The least or the greatest of some numbers or times.
#[derive(Default)]
pub struct NumberExtreme<E> {
    best: Option<Decimal>,
    end: PhantomData<E>,
}

impl<E: End> State for NumberExtreme<E> {
    type Value = Option<Decimal>;

    #[inline]
    fn add(&mut self, value: &Option<Decimal>) {
        if let Some(number) = value
            && self.best.as_ref().is_none_or(|best| E::beats(number, best))
        {
            self.best.clone_from(value);
        }
    }

    fn write(&self, into: &mut Vec<u8>) {
        if let Some(best) = &self.best {
            best.write(into);
        }
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        if !text.is_empty() {
            self.add(&Some(Decimal::parse_sum(text)?));
        }
        Some(())
    }

    fn finish(&self, typed: &Type, into: &mut Vec<u8>) {
        if let Some(best) = &self.best {
            typed.write_value(best, into);
        }
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.best.as_ref().map_or(0, Decimal::heap_bytes)
    }
}

/// The least or the greatest of some texts.
#[derive(Default)]
pub struct TextExtreme<E> {
    /// It is written as a column of a key, and so holds no tab. It is empty until a value comes.
    best: Vec<u8>,
    end: PhantomData<E>,
}

impl<E: End> TextExtreme<E> {
    #[inline]
    fn offer(&mut self, text: &[u8]) {
        if !text.is_empty() && (self.best.is_empty() || E::beats(text, &self.best[..])) {
            text.clone_into(&mut self.best);
        }
    }
}

impl<E: End> State for TextExtreme<E> {
    type Value = Vec<u8>;

    #[inline]
    fn add(&mut self, value: &Vec<u8>) {
        self.offer(value);
    }

    fn write(&self, into: &mut Vec<u8>) {
        into.extend_from_slice(&self.best);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        self.offer(text);
        Some(())
    }

    fn finish(&self, typed: &Type, into: &mut Vec<u8>) {
        typed.write_key(&self.best, &mut Vec::new(), into);
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        // The rounding allows for what the allocator adds to each small block.
        self.best.capacity().next_multiple_of(32)
    }
}
