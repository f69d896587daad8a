//! The different values of one group with their counts, in order and in bounded memory.
//!
//! Numbers that fit a word are selected or sorted as [words](super::words). If the group has other
//! values too, or if more words must be in order than fit in memory, all go through an external sort.

use anyhow::{Context, Result};
use protocol::split_key;
use record::{Compact, key, parse_count, push_count};
use shuffle::{ExternalSort, Store};

use super::packet::{self, DAMAGED, Packet};
use super::words::Words;
use crate::shared::spool::Spool;
use crate::shared::totals::drain_totals;

/// A value in the form in which the histogram happens to have it.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Word(Compact),
    Key(&'a [u8]),
}

impl Value<'_> {
    /// Replaces `key` by the value as a column of a key.
    pub fn write_key(self, key: &mut Vec<u8>) {
        key.clear();
        match self {
            Value::Word(word) => key::push_number(key, &word.value(false), false),
            Value::Key(bytes) => key.extend_from_slice(bytes),
        }
    }
}

pub struct Histogram<'s> {
    words: Words,
    /// A line `value<TAB>count` for each entry that is not in `words`, and the sum of those counts.
    keys: ExternalSort<'s>,
    key_total: u64,
    /// The lines of all values, once an aggregate has needed them in order.
    sorted_keys: Spool,
    /// Room for the two pieces of a line.
    word_key: Vec<u8>,
    ending: Vec<u8>,
}

impl<'s> Histogram<'s> {
    /// The words and the sort share the `memory`.
    pub fn new(store: &'s Store, memory: usize) -> Histogram<'s> {
        Histogram {
            words: Words::new(memory / 8 * 3),
            keys: ExternalSort::new(store, memory / 2),
            key_total: 0,
            sorted_keys: Spool::new(memory / 16),
            word_key: Vec::new(),
            ending: Vec::new(),
        }
    }

    /// The sum of all counts.
    #[inline]
    pub fn total(&self) -> u64 {
        self.words.total().saturating_add(self.key_total)
    }

    /// Forgets the last group, which must have been read.
    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.key_total = 0;
        self.sorted_keys.clear();
    }

    pub fn add_packet(&mut self, text: &[u8]) -> Result<()> {
        match Packet::parse(text).context(DAMAGED)? {
            Packet::Words(words) => self.words.add_packet(words),
            Packet::Keys(entries) => packet::each_key(entries, |value, count| {
                self.key_total = self.key_total.checked_add(count).context(DAMAGED)?;
                Ok(self.keys.push_pieces(&[value, ending_with(count, &mut self.ending)])?)
            }),
        }
    }

    /// Replaces `key` by the value of this rank, which is from 1 to the total.
    pub fn write_key_at(&mut self, rank: u64, key: &mut Vec<u8>) -> Result<()> {
        if self.key_total == 0 {
            Value::Word(self.words.at_rank(rank)?).write_key(key);
            return Ok(());
        }

        let mut below: u64 = 0;
        self.each(|value, count| {
            if below < rank && rank - below <= count {
                value.write_key(key);
            }
            below = below.saturating_add(count);
            Ok(())
        })
    }

    /// Gives `visit` each different value with its count, in ascending order.
    #[inline]
    pub fn each(&mut self, mut visit: impl FnMut(Value, u64) -> Result<()>) -> Result<()> {
        if self.key_total == 0 && !self.words.has_spilled() {
            return self.words.each(|word, count| visit(Value::Word(word), count));
        }
        if self.sorted_keys.is_empty() {
            self.sort_as_keys()?;
        }
        self.sorted_keys.each(|line| {
            let (value, count) = split_key(line);
            visit(Value::Key(value), parse_count(count).context(DAMAGED)?)
        })
    }

    fn sort_as_keys(&mut self) -> Result<()> {
        let Histogram { words, keys, sorted_keys, word_key, ending, .. } = self;
        words.each(|word, count| {
            Value::Word(word).write_key(word_key);
            Ok(keys.push_pieces(&[word_key, ending_with(count, ending)])?)
        })?;
        drain_totals(keys, |value, count| {
            Ok(sorted_keys.push_pieces([value, ending_with(count, ending)])?)
        })
    }
}

/// What follows the value in a line.
#[inline]
fn ending_with(count: u64, buffer: &mut Vec<u8>) -> &[u8] {
    buffer.clear();
    buffer.push(b'\t');
    push_count(buffer, count);
    buffer
}
