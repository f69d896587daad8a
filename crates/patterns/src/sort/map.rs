//! The mapper, which deals rows out to slices.

use std::io::{self, Write};

use anyhow::Result;
use protocol::prefetch::prefetch;
use protocol::{Input, Output};
use record::{BATCH, Compact, Keys, Kind, Plain};

use super::cuts::Cuts;
use super::label::label;
use super::packet::{self, ITEMS, NUMBERS, REPEATS, SLICE_DIGITS};
use super::repeats::Repeats;
use super::search::{NumberSearch, Search};
use super::{Flags, Form, SINGLE_ITEM};
use crate::shared::memory;

/// No power of two, or the ends of all packets would compete for the same lines of the cache.
const MAX_PACKET_BYTES: usize = (4 << 10) + 64;

pub fn run(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (cuts, (reader, mut items)) = (flags.cuts()?, flags.open(input)?);
    let form = Form::byte_of(&flags.columns())?;
    let start_of = |bucket, buckets| [&label(bucket, buckets)[..], &[b'\t', form]].concat();
    let Some(cuts) = cuts else {
        let start = [start_of(0, 1), vec![SINGLE_ITEM]].concat();
        return reader.each_row(|layout, row| {
            let item = items.of(layout, row)?;
            Ok(output.write_all(&start).and_then(|()| output.line(item))?)
        });
    };
    let mut lone_number = match &items.key.0[..] {
        [field] if field.typed.kind == Kind::Number && !flags.reading.table.decimal_comma => cuts
            .as_numbers(field.typed.descending)
            .map(|cuts| (field.clone(), NumberSearch::new(&cuts), Repeats::among(&cuts))),
        _ => None,
    };
    let labels: Vec<_> = (0..cuts.buckets).map(|bucket| start_of(bucket, cuts.buckets)).collect();
    let limit = (memory::for_data()? / cuts.slices() / 4).min(MAX_PACKET_BYTES);
    let [mut of_items, mut of_numbers] = [ITEMS, NUMBERS].map(|kind| Packets {
        kind,
        cuts: &cuts,
        labels: &labels,
        limit,
        bytes: vec![0; cuts.slices() * limit],
        lens: vec![0; cuts.slices()],
    });
    let (mut search, mut keys) = (Search::new(&cuts), Keys::default());
    let (mut plain, mut numbers, mut others) = ([None; BATCH], [Compact(0); BATCH], Vec::new());
    reader.each_batch(|layout, rows| {
        let mut count = 0;
        others.clear();
        match lone_number.as_ref().filter(|_| layout.format.is_delimited() && rows.widest() == 1) {
            None => others.extend(0..rows.count()),
            Some((field, ..)) => {
                let descending = field.typed.descending;
                let compact = |Plain { units, scale, len }| {
                    Compact::of_text(units, scale, len.get() as usize, descending)
                };
                for (index, number) in field.plain_numbers(rows, &mut plain).iter().enumerate() {
                    match number.and_then(compact) {
                        Some(number) => (numbers[count % BATCH], count) = (number, count + 1),
                        None => others.push(index),
                    }
                }
            }
        }
        let items = items.of_some(layout, rows, &others, &mut keys)?;
        let slices = search.slices_of(items);
        for (item, slice) in items.iter().zip(slices) {
            of_items.add(slice as usize, [&packet::length_of(item), item], output)?;
        }
        if let Some((_, search, repeats)) = &mut lone_number {
            let count =
                repeats.as_mut().map_or(count, |repeats| repeats.take_from(&mut numbers[..count]));
            of_numbers.deal(search, &numbers[..count], output)?;
        }
        Ok(())
    })?;
    for slice in 0..cuts.slices() {
        of_items.send(slice, &[], output)?;
        of_numbers.send(slice, &[], output)?;
    }
    if let Some((_, search, Some(repeats))) = &lone_number {
        Packets { kind: REPEATS, ..of_numbers }.spread(search, repeats, output)?;
    }
    Ok(())
}

/// An open packet for each slice.
struct Packets<'a> {
    kind: u8,
    cuts: &'a Cuts,
    labels: &'a [Vec<u8>],
    /// Each has so many of the `bytes`.
    limit: usize,
    bytes: Vec<u8>,
    lens: Vec<usize>,
}

impl Packets<'_> {
    #[inline(never)]
    fn deal(
        &mut self,
        search: &mut NumberSearch,
        numbers: &[Compact],
        output: &mut Output,
    ) -> io::Result<()> {
        let slices = search.slices_of(numbers);
        numbers.iter().zip(&slices).try_for_each(|(number, &slice)| {
            self.add(slice as usize, [&number.0.to_le_bytes()], output)
        })
    }

    fn spread(
        &mut self,
        search: &NumberSearch,
        repeats: &Repeats,
        output: &mut Output,
    ) -> io::Result<()> {
        for (number, mut left) in repeats.counts() {
            let slices = search.all_slices_of(number);
            for slice in slices.clone() {
                let share = left / (slices.end - slice) as u64;
                left -= share;
                self.send(slice, &[&number.0.to_le_bytes(), &share.to_le_bytes()], output)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add<const N: usize>(
        &mut self,
        slice: usize,
        pieces: [&[u8]; N],
        output: &mut Output,
    ) -> io::Result<()> {
        let (mut at, len) = (
            slice * self.limit + self.lens[slice],
            pieces.iter().map(|piece| piece.len()).sum::<usize>(),
        );
        if self.lens[slice] + len > self.limit {
            return self.send(slice, &pieces.map(|piece| piece), output);
        }
        self.lens[slice] += len;
        for piece in pieces {
            self.bytes[at..at + piece.len()].copy_from_slice(piece);
            at += piece.len();
        }
        prefetch(&self.bytes, at + 64);
        Ok(())
    }

    /// Sends a packet, with these last pieces that did not fit.
    #[cold]
    fn send(&mut self, slice: usize, last: &[&[u8]], output: &mut Output) -> io::Result<()> {
        let held = &self.bytes[slice * self.limit..][..std::mem::take(&mut self.lens[slice])];
        if held.is_empty() && last.is_empty() {
            return Ok(());
        }
        output.write_all(&self.labels[self.cuts.bucket_of(slice) as usize])?;
        write!(output, "{slice:0SLICE_DIGITS$x}{}", char::from(self.kind))?;
        [held].iter().chain(last).try_for_each(|piece| match self.kind {
            ITEMS => output.write_all(piece),
            _ => packet::write_escaped(piece, output),
        })?;
        output.line(b"")
    }
}
