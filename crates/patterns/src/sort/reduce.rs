//! The reducer, which sorts one slice at a time.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;
use protocol::{Input, Output, split_key};
use record::Compact;
use shuffle::{ExternalSort, Radix, Store};

use super::packet::{self, ITEMS, NUMBERS, REPEATS, SLICE_DIGITS};
use super::{Form, SINGLE_ITEM, push_number_item, row_of};
use crate::shared::memory;

const FOREIGN: &str = "it was not written by `mr-sort map` with the same flags";
/// How many numbers are turned into text at a time.
const TEXT_NUMBERS: usize = 512;

pub fn run(input: &mut Input, output: &mut Output) -> Result<()> {
    let (store, memory) = (Store::new(std::env::temp_dir(), 0), memory::for_data()?);
    let mut slice = Slice {
        form: Form::default(),
        items: ExternalSort::new(&store, memory / 2),
        has_items: false,
        numbers: Vec::new(),
        most_numbers: memory / 4 / size_of::<Compact>(),
        radix: Radix::default(),
        text: Vec::new(),
    };
    let (mut last, mut scratch, mut first_form) = (Vec::new(), Vec::new(), None);
    while input.advance()? {
        let context = || format!("line {}, {}", input.line_number(), excerpt(input.line()));
        let form = split_key(input.line()).1.split_first();
        let (&form, value) = form
            .filter(|&(form, _)| first_form.get_or_insert(*form) == form)
            .context(FOREIGN)
            .with_context(context)?;
        slice.form = Form::from_byte(form);
        let (place, packet) = match value {
            [SINGLE_ITEM, ..] => (value, None),
            _ => value
                .split_at_checked(SLICE_DIGITS)
                .map(|(place, rest)| (place, Some(rest)))
                .context(FOREIGN)
                .with_context(context)?,
        };
        if place != last {
            ensure!(
                place > &last[..],
                "{}: the input is not sorted; put `LC_ALL=C sort` before this command",
                context()
            );
            slice.flush(output)?;
            place.clone_into(&mut last);
        }
        match packet {
            Some(packet) => slice.take(packet, &mut scratch).with_context(context)?,
            None => output.line(
                row_of(&value[1..], slice.form.columns).context(FOREIGN).with_context(context)?,
            )?,
        }
    }
    slice.flush(output)
}

struct Slice<'a> {
    form: Form,
    items: ExternalSort<'a>,
    has_items: bool,
    /// Sorted by themselves, unless they meet other rows or outgrow the memory.
    numbers: Vec<Compact>,
    most_numbers: usize,
    radix: Radix<Compact>,
    text: Vec<u8>,
}

impl Slice<'_> {
    fn take(&mut self, line: &[u8], scratch: &mut Vec<u8>) -> Result<()> {
        let (&kind, mut packet) = line.split_first().context(FOREIGN)?;
        if kind == ITEMS {
            while let Some(item) = packet::take_item(&mut packet) {
                self.items.push(item)?;
            }
            self.has_items = true;
            ensure!(packet.is_empty(), FOREIGN);
            return Ok(());
        }
        let number = |word: &[u8; 8]| Compact(u64::from_le_bytes(*word));
        match (kind, packet::unescape(packet, scratch).context(FOREIGN)?.as_chunks()) {
            (NUMBERS, (words, [])) => self.add_numbers(words.iter().map(number)),
            (REPEATS, ([word, count], [])) => {
                let count = u64::from_le_bytes(*count) as usize;
                (0..count).step_by(TEXT_NUMBERS).try_for_each(|done| {
                    self.add_numbers(std::iter::repeat_n(
                        number(word),
                        TEXT_NUMBERS.min(count - done),
                    ))
                })
            }
            _ => bail!(FOREIGN),
        }
    }

    fn add_numbers(&mut self, numbers: impl Iterator<Item = Compact>) -> Result<()> {
        self.numbers.extend(numbers);
        if self.numbers.len() > self.most_numbers { self.turn_numbers_into_items() } else { Ok(()) }
    }

    fn turn_numbers_into_items(&mut self) -> Result<()> {
        for number in self.numbers.drain(..) {
            self.text.clear();
            push_number_item(
                &mut self.text,
                &number.value(self.form.descending),
                self.form.descending,
                |item| number.write(self.form.descending, item),
            );
            self.items.push(&self.text)?;
        }
        self.has_items = true;
        Ok(())
    }

    fn flush(&mut self, output: &mut Output) -> Result<()> {
        if self.has_items {
            self.turn_numbers_into_items()?;
            self.has_items = false;
            return self
                .items
                .drain(|item| Ok(output.line(row_of(item, self.form.columns).context(FOREIGN)?)?));
        }
        self.radix.sort(&mut self.numbers, |number| number.0);
        self.text.resize(TEXT_NUMBERS * Compact::ROOM, 0);
        for numbers in self.numbers.chunks(TEXT_NUMBERS) {
            let mut rest = &mut self.text[..];
            for number in numbers {
                let room = rest.first_chunk_mut().expect("each number has its room");
                let len = number.write_at(self.form.descending, room);
                room[len] = b'\n';
                rest = &mut rest[len + 1..];
            }
            let left = rest.len();
            output.write_all(&self.text[..self.text.len() - left])?;
        }
        self.numbers.clear();
        Ok(())
    }
}
