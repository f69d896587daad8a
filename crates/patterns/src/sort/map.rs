//! The mapper, which deals rows out to slices.

use std::io::{self, Write};

use anyhow::Result;
use protocol::{Input, Output};
use record::{Compact, Kind};

use super::cuts::{Cuts, Search};
use super::label::label;
use super::packet::{self, ITEMS, NUMBERS, SLICE_DIGITS};
use super::{Flags, Form, SINGLE_ITEM};
use crate::memory;

const MAX_PACKET_BYTES: usize = 16 << 10;
const BATCH: usize = 32;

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
    let lone_number = match &items.key.0[..] {
        [field] if field.typed.kind == Kind::Number && !flags.reading.decimal_comma => {
            cuts.as_numbers(field.typed.descending).map(|cuts| (field.clone(), cuts))
        }
        _ => None,
    };
    let labels: Vec<_> = (0..cuts.buckets).map(|bucket| start_of(bucket, cuts.buckets)).collect();
    let limit = (memory::for_data()? / cuts.slices() / 4).min(MAX_PACKET_BYTES);
    let [mut of_items, mut of_numbers] = [ITEMS, NUMBERS].map(|kind| Packets {
        kind,
        cuts: &cuts,
        labels: &labels,
        limit,
        open: vec![Vec::new(); cuts.slices()],
    });
    let (mut search, mut numbers, mut count) = (Search::new(&cuts), [Compact(0); BATCH], 0);
    let mut deal_numbers =
        |search: &mut Search, numbers: &[Compact; BATCH], count: usize, output: &mut Output| {
            let slices =
                search.slices_of(lone_number.as_ref().map_or(&[], |(_, cuts)| cuts), numbers);
            slices.iter().zip(&numbers[..count]).try_for_each(|(&slice, number)| {
                of_numbers
                    .with_room(slice, size_of::<Compact>(), output)?
                    .extend_from_slice(&number.0.to_le_bytes());
                io::Result::Ok(())
            })
        };
    reader.each_row(|layout, row| {
        if let Some((field, _)) = &lone_number
            && field.raw(row).len() == row.line().len()
            && let Some((units, scale)) = field.plain_number(row)
            && let Some(number) =
                Compact::of_text(units, scale, row.line().len(), field.typed.descending)
        {
            (numbers[count % BATCH], count) = (number, (count + 1) % BATCH);
            return if count == 0 {
                Ok(deal_numbers(&mut search, &numbers, BATCH, output)?)
            } else {
                Ok(())
            };
        }
        let item = items.of(layout, row)?;
        packet::push_item(
            of_items.with_room(search.slice_of(item), size_of::<u32>() + item.len(), output)?,
            item,
        );
        Ok(())
    })?;
    deal_numbers(&mut search, &numbers, count, output)?;
    Ok((0..cuts.slices()).try_for_each(|slice| {
        of_items.send(slice, output).and_then(|()| of_numbers.send(slice, output))
    })?)
}

/// An open packet for each slice.
struct Packets<'a> {
    kind: u8,
    cuts: &'a Cuts,
    labels: &'a [Vec<u8>],
    limit: usize,
    open: Vec<Vec<u8>>,
}

impl Packets<'_> {
    #[inline(always)]
    fn with_room(
        &mut self,
        slice: usize,
        bytes: usize,
        output: &mut Output,
    ) -> io::Result<&mut Vec<u8>> {
        if self.open[slice].len() + bytes > self.limit {
            self.send(slice, output)?;
        }
        Ok(&mut self.open[slice])
    }

    #[cold]
    fn send(&mut self, slice: usize, output: &mut Output) -> io::Result<()> {
        let packet = &mut self.open[slice];
        if !packet.is_empty() {
            output.write_all(&self.labels[self.cuts.bucket_of(slice) as usize])?;
            write!(output, "{slice:0SLICE_DIGITS$x}{}", char::from(self.kind))?;
            packet::write(packet, output)?;
            packet.clear();
            packet.shrink_to(2 * self.limit);
        }
        Ok(())
    }
}
