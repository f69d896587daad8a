//! The different values of one group with their counts, in order and in bounded memory.
//!
//! Numbers that fit a word are selected or sorted as words. If they outgrow the memory, or if the group has
//! other values too, all go through an external sort as keys.

use std::io;

use anyhow::{Context, Result};
use protocol::split_key;
use record::{Compact, key, parse_count, push_count};
use shuffle::{ExternalSort, Store};

use super::packet::{self, Packet};
use crate::shared::spool::Spool;
use crate::shared::totals::drain_totals;

const DAMAGED: &str = "a packet of values is not from `mr-groupby map` with the same --agg";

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
    /// The sum of all counts.
    total: u64,
    words: Vec<(Compact, u64)>,
    max_words: usize,
    /// A line `value<TAB>count` for each entry that is not in `words`.
    keys: ExternalSort<'s>,
    has_keys: bool,
    /// The same lines once they are settled, so that each aggregate can read them.
    settled_keys: Spool,
    line: Vec<u8>,
    unescaped: Vec<u8>,
}

impl<'s> Histogram<'s> {
    /// The sort gets half of `memory`. A vector may take twice its length, so the words get an
    /// eighth, and so does the spool.
    pub fn new(store: &'s Store, memory: usize) -> Histogram<'s> {
        Histogram {
            total: 0,
            words: Vec::new(),
            max_words: memory / 8 / size_of::<(Compact, u64)>(),
            keys: ExternalSort::new(store, memory / 2),
            has_keys: false,
            settled_keys: Spool::new(memory / 8),
            line: Vec::new(),
            unescaped: Vec::new(),
        }
    }

    #[inline]
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Forgets the last group.
    #[inline]
    pub fn clear(&mut self) {
        self.total = 0;
        self.words.clear();
        self.has_keys = false;
        self.settled_keys.clear();
    }

    pub fn add_packet(&mut self, text: &[u8]) -> Result<()> {
        match Packet::parse(text, &mut self.unescaped).context(DAMAGED)? {
            Packet::Words(mut words) => {
                while let Some((word, count)) = packet::take_word(&mut words) {
                    self.total = self.total.checked_add(count).context(DAMAGED)?;
                    self.words.push((word, count));
                }
            }
            Packet::Keys(entries) => {
                self.has_keys = true;
                for entry in packet::counted_keys(entries) {
                    let (value, count) = entry.context(DAMAGED)?;
                    self.total = self.total.checked_add(count).context(DAMAGED)?;
                    self.keys.push(line_of(Value::Key(value), count, &mut self.line))?;
                }
            }
        }

        if self.words.len() > self.max_words {
            self.merge_equal_words();
            if self.words.len() > self.max_words / 2 {
                self.turn_words_into_keys()?;
            }
        }
        Ok(())
    }

    /// Prepares to be read, once the group has had its last packet.
    #[inline]
    pub fn settle(&mut self) -> Result<()> {
        if !self.has_keys {
            return Ok(());
        }

        self.merge_equal_words();
        self.turn_words_into_keys()?;
        drain_totals(&mut self.keys, |value, count| {
            Ok(self.settled_keys.push(line_of(Value::Key(value), count, &mut self.line))?)
        })
    }

    /// Replaces `key` by the value of this rank, which is from 1 to the total.
    pub fn write_key_at(&mut self, rank: u64, key: &mut Vec<u8>) -> Result<()> {
        if !self.has_keys {
            Value::Word(select(&mut self.words, self.total, rank)).write_key(key);
            return Ok(());
        }

        let mut below = 0;
        self.each(|value, count| {
            if below < rank && rank <= below + count {
                value.write_key(key);
            }
            below += count;
            Ok(())
        })
    }

    /// Gives `visit` each different value with its count, in ascending order.
    #[inline]
    pub fn each(&mut self, mut visit: impl FnMut(Value, u64) -> Result<()>) -> Result<()> {
        self.merge_equal_words();
        for &(word, count) in &self.words {
            visit(Value::Word(word), count)?;
        }
        self.settled_keys.each(|line| {
            let (value, count) = split_key(line);
            visit(Value::Key(value), parse_count(count).context(DAMAGED)?)
        })
    }

    fn merge_equal_words(&mut self) {
        // The words of each packet are in order, and the stable sort merges such runs.
        self.words.sort_by_key(|&(word, _)| word);
        self.words.dedup_by(|(word, count), (kept_word, kept_count)| {
            let is_equal = word == kept_word;
            *kept_count += if is_equal { *count } else { 0 };
            is_equal
        });
    }

    fn turn_words_into_keys(&mut self) -> io::Result<()> {
        self.has_keys = true;
        for (word, count) in self.words.drain(..) {
            self.keys.push(line_of(Value::Word(word), count, &mut self.line))?;
        }
        Ok(())
    }
}

/// Quickselect with weights: the word of this rank, among words whose counts add up to `total`.
fn select(mut words: &mut [(Compact, u64)], mut total: u64, mut rank: u64) -> Compact {
    loop {
        // With equal counts this place is right at once. The margin keeps the time linear for any.
        let likely = (u128::from(rank - 1) * words.len() as u128 / u128::from(total)) as usize;
        let margin = words.len() / 32;
        let place = likely.clamp(margin, words.len() - 1 - margin);
        let (lower, &mut (word, count), higher) =
            words.select_nth_unstable_by_key(place, |&(word, _)| word);

        let below: u64 = lower.iter().map(|&(_, count)| count).sum();
        if rank <= below {
            words = lower;
            total = below;
        } else if rank <= below + count {
            return word;
        } else {
            words = higher;
            total -= below + count;
            rank -= below + count;
        }
    }
}

#[inline]
fn line_of<'l>(value: Value, count: u64, line: &'l mut Vec<u8>) -> &'l [u8] {
    value.write_key(line);
    line.push(b'\t');
    push_count(line, count);
    line
}
