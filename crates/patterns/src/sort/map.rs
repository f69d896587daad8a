//! The map side of a sample sort.
//!
//! Each row goes to the slice that holds it, which is found by binary search among the cuts. The
//! rows of a slice are gathered into packets. The mapper itself sorts nothing.

use std::io::{Read, Write};

use anyhow::Result;
use protocol::{Input, Output};
use record::{Keys, Reader};

use super::cuts;
use super::flags::Flags;
use super::item::{self, ItemBuilder};
use super::lone_numbers::LoneNumbers;
use crate::shared::sample_sort::cuts::Cuts;
use crate::shared::sample_sort::packets::{OpenPackets, PacketWriter};
use crate::shared::sample_sort::sampling::Sample;
use crate::shared::sample_sort::search::ItemSearch;
use crate::shared::sample_sort::wire::{self, Form, PacketKind};

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let cuts = cuts::from_flags(flags)?;
    let (reader, builder) = item::open(flags, input)?;
    let form = Form::of(&flags.columns())?;
    let Some(cuts) = cuts else { return write_single_items(reader, builder, form, output) };

    let writer = PacketWriter::evenly(cuts.buckets, cuts.slices(), form);
    let lone_numbers = LoneNumbers::new(&reader.layout, &builder.key, &cuts, &writer)?;
    let packets = OpenPackets::new(&writer, PacketKind::Items)?;
    write_packets(reader, builder, &cuts, packets, lone_numbers, output)
}

/// The mapper of the job that finds the cuts.
pub fn sample(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sample = Sample::new(flags.buckets.count(), flags.sizing, input)?;
    let (reader, mut builder) = item::open(flags, input)?;
    sample.draw(reader, |layout, row, item| {
        item.extend_from_slice(builder.of_row(layout, &row.get(0))?);
        Ok(())
    })?;
    Ok(sample.write(&flags.key_types(), output)?)
}

/// Without cuts there is one bucket, and the shuffle sorts the items as lines.
fn write_single_items(
    reader: Reader<impl Read>,
    mut builder: ItemBuilder,
    form: Form,
    output: &mut Output,
) -> Result<()> {
    let start = wire::single_item_start(form);
    reader.each_row(|layout, row| {
        let item = builder.of_row(layout, row)?;
        output.write_all(&start)?;
        Ok(output.line(item)?)
    })
}

/// Sends each row in a packet for its slice: as a lone number if it can be, and else as an item.
fn write_packets(
    reader: Reader<impl Read>,
    mut builder: ItemBuilder,
    cuts: &Cuts,
    mut packets: OpenPackets,
    mut lone_numbers: Option<LoneNumbers>,
    output: &mut Output,
) -> Result<()> {
    let mut search = ItemSearch::new(&cuts.items);
    let mut buffer = Keys::default();
    let mut other_rows = Vec::new();
    reader.each_batch(|layout, rows| {
        other_rows.clear();
        match &mut lone_numbers {
            Some(lone_numbers) => lone_numbers.pick(layout, rows, &mut other_rows),
            None => other_rows.extend(0..rows.count()),
        }
        // A bad row fails here, and the reader then offers the batch again row by row. So nothing
        // may be sent before this point.
        let items = builder.of_rows(layout, rows, &other_rows, &mut buffer)?;
        packets.add_items(items, &search.slices_of(items), output)?;
        if let Some(lone_numbers) = &mut lone_numbers {
            lone_numbers.send_picked(output)?;
        }
        Ok(())
    })?;
    packets.finish(output)?;
    if let Some(lone_numbers) = lone_numbers {
        lone_numbers.finish(output)?;
    }
    Ok(())
}
