//! The values of one column that wait in a mapper until their groups are flushed.
//!
//! Each waits as one word. That is the number itself if it fits, and otherwise the value's place in
//! a dictionary. Sorting a group's words then brings equal values together, to be sent as a count.

use std::io;

use anyhow::Result;
use protocol::Output;
use record::{BATCH, Compact, Field, Keys, Rows, Span, bytes_of};

use super::by_group::WordsByGroup;
use super::packet;
use crate::shared::combining::Table;

/// More values than this leave the cache, and cost more to gather than their counts save.
const MAX_BYTES: usize = 16 << 20;
pub struct ValueBuffer {
    field: Field,
    batch: Batch,
    numbers: WordsByGroup,
    /// The places in `dictionary` of all other values.
    others: WordsByGroup,
    dictionary: Dictionary,
    /// The bytes that `numbers` and `others` may take together.
    budget: usize,
    writer: packet::Writer,
}

/// The values of the rows that were read last. A missing one is neither a word nor a key.
struct Batch {
    /// Each row's number, if that fits a word.
    words: [Option<Compact>; BATCH],
    /// The other values as keys, and the indexes of their rows.
    keys: Keys,
    rows_of_keys: Vec<u8>,
}

impl ValueBuffer {
    /// `index` is the place of the aggregate in `--agg`.
    pub fn new(index: usize, field: Field, memory: usize) -> ValueBuffer {
        ValueBuffer {
            field,
            batch: Batch { words: [None; BATCH], keys: Keys::default(), rows_of_keys: Vec::new() },
            numbers: WordsByGroup::default(),
            others: WordsByGroup::default(),
            dictionary: Dictionary::new(memory / 2),
            budget: MAX_BYTES.min(memory / 2),
            writer: packet::Writer::new(index),
        }
    }

    /// Reads the values of a batch. None is kept yet, since a row may be bad.
    pub fn read(&mut self, rows: &Rows) -> Result<()> {
        let ValueBuffer { field, batch, .. } = self;
        batch.words.fill(None);
        batch.keys.clear();
        batch.rows_of_keys.clear();

        field.each_number(
            rows,
            #[inline(always)]
            |index, number| batch.words[index] = Compact::of_value(&number),
        )?;
        for (index, word) in batch.words[..rows.count()].iter().enumerate() {
            if word.is_none() && field.push_key(&rows.get(index), batch.keys.begin())? {
                batch.keys.keep();
                batch.rows_of_keys.push(index as u8);
            }
        }
        Ok(())
    }

    /// Prepares for the values that were read last. Returns false if a flush must come first.
    #[inline]
    pub fn make_room(&mut self) -> bool {
        self.numbers.memory() + self.others.memory() <= self.budget
            && self.dictionary.places.make_room(self.batch.keys.count())
    }

    /// Keeps the values that were read last. `groups` has the number of each row's group.
    pub fn add(&mut self, groups: &[u32]) {
        for (&group, word) in groups.iter().zip(self.batch.words) {
            if let Some(Compact(word)) = word {
                self.numbers.push(group, word);
            }
        }

        let mut places = [0; BATCH];
        self.dictionary.places.number(self.batch.keys.take(), &mut places);
        for (&row, place) in self.batch.rows_of_keys.iter().zip(places) {
            self.others.push(groups[usize::from(row)], place.into());
        }
    }

    /// Starts a flush, in which each group must then be [written](Self::write_group).
    pub fn begin_flush(&mut self, group_count: usize) {
        self.numbers.gather(group_count);
        self.others.gather(group_count);
        self.dictionary.invert();
    }

    #[inline]
    pub fn write_group(&mut self, key: &[u8], group: usize, output: &mut Output) -> io::Result<()> {
        self.writer.write_words(key, self.numbers.sorted(group), output)?;

        let runs = self.others.sorted(group).chunk_by(u64::eq);
        let values = runs.map(|run| (self.dictionary.value_at(run[0]), run.len() as u64));
        self.writer.write_keys(key, values, output)
    }
}

/// Gives each different value a place, from 0.
struct Dictionary {
    places: Table<()>,
    /// The values that `places` had when it was last inverted, and where each of them lies.
    text: Vec<u8>,
    spans: Vec<Span>,
}

impl Dictionary {
    /// The table takes half of `memory`, and its inverse at most the rest.
    fn new(memory: usize) -> Dictionary {
        let places = Table::growing(MAX_BYTES.min(memory / 2));
        Dictionary { places, text: Vec::new(), spans: Vec::new() }
    }

    /// Empties the table, so that its values can be found by their places.
    fn invert(&mut self) {
        self.text.clear();
        self.spans.resize(self.places.key_count(), [0, 0]);
        let Ok(()) = self.places.drain_numbered::<std::convert::Infallible>(|value, place| {
            let start = self.text.len() as u32;
            self.text.extend_from_slice(value);
            self.spans[place] = [start, self.text.len() as u32];
            Ok(())
        });
    }

    #[inline]
    fn value_at(&self, place: u64) -> &[u8] {
        bytes_of(&self.text, self.spans[place as usize])
    }
}
