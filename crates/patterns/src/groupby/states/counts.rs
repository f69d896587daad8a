//! The states that count: exactly for values, and by HyperLogLog for distinct values.

use record::{Type, parse_count, push_count};

use super::state::State;
use crate::shared::hyperloglog::Sketch;

#[derive(Default)]
pub struct Count(u64);

impl Count {
    #[inline]
    pub fn add_many(&mut self, count: u64) {
        self.0 += count;
    }

    #[inline]
    pub fn get(&self) -> u64 {
        self.0
    }
}

impl State for Count {
    type Value = bool;

    #[inline]
    fn add(&mut self, &has_value: &bool) {
        self.0 += u64::from(has_value);
    }

    #[inline]
    fn write(&self, into: &mut Vec<u8>) {
        push_count(into, self.0);
    }

    #[inline]
    fn merge(&mut self, text: &[u8]) -> Option<()> {
        self.0 = self.0.checked_add(parse_count(text)?)?;
        Some(())
    }

    #[inline]
    fn finish(&self, _: &Type, into: &mut Vec<u8>) {
        self.write(into);
    }
}

impl State for Sketch {
    type Value = Vec<u8>;

    #[inline]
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
