//! The mapper of a window, and that of the job which finds its cuts.

use anyhow::Result;
use protocol::{Input, Output};
use record::Reader;

use super::added::Function;
use super::flags::Flags;
use super::routes::{KEY_TYPES, Router, Slicing};
use super::rows::{ItemBatch, ItemBuilder};
use super::sums::GroupSums;
use crate::shared::combining::MAX_TABLE_BYTES;
use crate::shared::memory;
use crate::shared::sample_sort::sampling::Sample;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let slicing = Slicing::from_flags(flags)?;
    let mut router = Router::new(slicing.as_ref())?;
    let mut reader = Reader::new(input, &flags.reading(), &flags.used_columns())?;
    let mut builder = ItemBuilder::of_task(flags, &mut reader)?;
    let mut all_sums = sums_for_shares(flags, &builder)?;

    reader.each_batch(|layout, rows| {
        // A bad row fails here, and the reader then offers the batch again row by row. So nothing
        // may be sent before this point.
        let ItemBatch { groups, items } = builder.of_rows(layout, rows)?;
        router.send(items, output)?;
        all_sums.iter_mut().try_for_each(|sums| sums.add(groups, rows, &mut router, output))
    })?;

    for sums in &mut all_sums {
        sums.flush(&mut router, output)?;
    }
    Ok(router.finish(output)?)
}

/// Together they take up to half of the task's memory.
fn sums_for_shares(flags: &Flags, builder: &ItemBuilder) -> Result<Vec<GroupSums>> {
    let is_share = |&index: &usize| flags.added()[index].function == Function::Share;
    let shares: Vec<usize> = (0..flags.added().len()).filter(is_share).collect();
    let memory = MAX_TABLE_BYTES.min(memory::for_data()? / 2) / shares.len().max(1);

    let sums_at =
        |&index: &usize| Some(GroupSums::new(index, builder.number_field(index)?.clone(), memory));
    Ok(shares.iter().filter_map(sums_at).collect())
}

pub fn sample(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sample = Sample::new(flags.buckets.count(), flags.sizing, input)?;
    let mut reader = Reader::new(input, &flags.reading(), &flags.used_columns())?;
    let mut builder = ItemBuilder::of_task(flags, &mut reader)?;
    sample.draw(reader, |layout, row, item| {
        item.extend_from_slice(builder.of_rows(layout, row)?.items.get(0));
        Ok(())
    })?;
    Ok(sample.write(KEY_TYPES, output)?)
}
