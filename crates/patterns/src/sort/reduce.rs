//! The reducer of a total sort, which sorts one slice at a time.
//!
//! A slice of nothing but lone numbers is sorted as words, by radix. Any other slice is sorted as
//! items by an external merge sort, which goes to disk only if the slice outgrows the memory.

use std::io::{self, Write};

use anyhow::{Context, Result};
use protocol::{Input, Output};
use record::Compact;
use shuffle::{ExternalSort, Radix, Store};

use super::item::{push_number_key, row_of};
use crate::shared::binary::read_words;
use crate::shared::memory;
use crate::shared::sample_sort::slices::{self, SliceReducer};
use crate::shared::sample_sort::wire::{self, FOREIGN, Form, PacketKind};

/// Words are turned into text this many at a time.
const NUMBERS_PER_STEP: usize = 512;

pub fn reduce(input: &mut Input, output: &mut Output) -> Result<()> {
    let memory = memory::for_data()?;
    // A slice spills only when the memory is used up, so the store gets none to keep runs in.
    let store = Store::new(std::env::temp_dir(), 0);
    slices::read(input, output, |form| SliceSorter::new(form, &store, memory)).map(drop)
}

/// Holds the rows of the current slice. It is reused for the next.
struct SliceSorter<'a> {
    form: Form,
    items: ExternalSort<'a>,
    /// Whether `items` has been given any since it was last drained.
    has_items: bool,
    /// Lone numbers. They become items if the slice has other rows too, or if they are too many.
    numbers: Vec<Compact>,
    max_numbers: usize,
    radix: Radix<Compact>,
    /// Room for a packet without its escapes.
    unescaped: Vec<u8>,
    /// Room for the text of some numbers.
    text: Vec<u8>,
}

impl SliceReducer for SliceSorter<'_> {
    fn add_packet(&mut self, kind: PacketKind, packet: &[u8]) -> Result<()> {
        match kind {
            PacketKind::Items => {
                self.has_items = true;
                wire::each_item(packet, |item| self.items.push(item))
            }
            PacketKind::Numbers => self.add_numbers(packet),
        }
    }

    #[inline]
    fn end_slice(&mut self, output: &mut Output) -> Result<()> {
        if self.has_items {
            self.write_items(output)?;
        } else if !self.numbers.is_empty() {
            self.write_numbers(output)?;
        }
        Ok(())
    }

    #[inline]
    fn write_single(&mut self, item: &[u8], output: &mut Output) -> Result<()> {
        Ok(output.line(row_of(item, self.form.columns()).context(FOREIGN)?)?)
    }
}

impl<'a> SliceSorter<'a> {
    /// Numbers get a quarter of `memory`, and items the rest.
    fn new(form: Form, store: &'a Store, memory: usize) -> SliceSorter<'a> {
        SliceSorter {
            form,
            items: ExternalSort::new(store, memory / 4 * 3),
            has_items: false,
            numbers: Vec::new(),
            max_numbers: memory / 4 / size_of::<Compact>(),
            radix: Radix::default(),
            unescaped: Vec::new(),
            text: Vec::new(),
        }
    }

    fn add_numbers(&mut self, packet: &[u8]) -> Result<()> {
        let words = read_words(packet, &mut self.unescaped).context(FOREIGN)?;
        self.numbers.extend(words.iter().map(|&word| Compact(u64::from_le_bytes(word))));
        // Only items can be spilled, so numbers that outgrow their memory become items.
        if self.numbers.len() > self.max_numbers {
            self.turn_numbers_into_items()?;
        }
        Ok(())
    }

    fn turn_numbers_into_items(&mut self) -> io::Result<()> {
        let descending = self.form.is_descending();
        for number in self.numbers.drain(..) {
            self.text.clear();
            push_number_key(&mut self.text, &number.value(descending), descending);
            number.write(descending, &mut self.text);
            self.items.push(&self.text)?;
        }
        self.has_items = true;
        Ok(())
    }

    fn write_items(&mut self, output: &mut Output) -> Result<()> {
        self.turn_numbers_into_items()?;
        self.has_items = false;
        let columns = self.form.columns();
        self.items.drain(|item| {
            let row = row_of(item, columns).context(FOREIGN)?;
            Ok(output.line(row)?)
        })
    }

    fn write_numbers(&mut self, output: &mut Output) -> io::Result<()> {
        self.radix.sort(&mut self.numbers, |number| number.0);
        self.text.resize(NUMBERS_PER_STEP * Compact::ROOM, 0);
        for numbers in self.numbers.chunks(NUMBERS_PER_STEP) {
            let len = format_lines(numbers, self.form.is_descending(), &mut self.text);
            output.write_all(&self.text[..len])?;
        }
        self.numbers.clear();
        Ok(())
    }
}

/// Writes a line for each number at the start of `text`, and returns their length in all. `text`
/// must have [`Compact::ROOM`] bytes for each number.
#[inline]
fn format_lines(numbers: &[Compact], descending: bool, text: &mut [u8]) -> usize {
    let capacity = text.len();
    let mut free = text;
    for number in numbers {
        let room = free.first_chunk_mut().expect("each number has its room");
        let len = number.write_at(descending, room);
        room[len] = b'\n';
        free = &mut free[len + 1..];
    }
    capacity - free.len()
}
