//! The combiner and the reducer, which merge the partial states of one group at a time.

use std::io::Read;

use anyhow::{Context, Result};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output};
use record::{Key, Layout, push_count};
use shuffle::Store;

use super::accumulator::Accumulator;
use super::aggregate::{Aggregates, Function};
use super::flags::Flags;
use super::wire;
use crate::shared::memory;
use crate::shared::totals::{Entries, Totals};

/// Writes one line of merged states for each group, and passes its distinct values on.
pub fn combine(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading, &flags.used_columns())?;
    let mut merger = Merger::new(&flags.aggregates, &layout)?;
    let mut buffer = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        merger.merge_group(&mut group, |key, value| Ok(output.pair(key, value)?))?;
        output.pair(group.key(), wire::write_states(&merger.accumulators, 0, &mut buffer))?;
    }
    Ok(())
}

/// Writes one row for each group: the fields of its key, and then its finished aggregates.
pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading, &flags.used_columns())?;
    let key_types = layout.types_of(flags.key());
    let mut merger = Merger::new(&flags.aggregates, &layout)?;
    let store = Store::new(std::env::temp_dir(), 0);
    let mut distinct_values = DistinctValues::new(&flags.aggregates, &store)?;
    let mut distinct_counts = vec![0; flags.aggregates.iter().len()];

    // Each aggregate is written after a tab, which a row with no key must not start with.
    let row_start = if key_types.is_empty() { 1 } else { 0 };
    let mut row = Vec::new();
    let mut scratch = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        merger.merge_group(&mut group, |_, value| distinct_values.add(value))?;
        distinct_values.count(&mut distinct_counts)?;
        row.clear();
        Key::write(&key_types, group.key(), &mut scratch, &mut row)?;
        merger.write_results(&flags.aggregates, &distinct_counts, &mut row);
        output.line(&row[row_start..])?;
    }
    Ok(())
}

/// The values that the current group has for each count-distinct, with that one's place in `--agg`.
struct DistinctValues<'s>(Vec<(usize, Totals<'s>)>);

impl<'s> DistinctValues<'s> {
    fn new(aggregates: &Aggregates, store: &'s Store) -> Result<DistinctValues<'s>> {
        let memory = memory::for_data()? / aggregates.distinct_counts().max(1);
        let mut sets = Vec::new();
        for (index, aggregate) in aggregates.iter().enumerate() {
            if aggregate.function == Function::CountDistinct {
                sets.push((index, Totals::new(Entries::Keys, store, memory)));
            }
        }
        Ok(DistinctValues(sets))
    }

    /// Takes the value of a line that holds a packet.
    fn add(&mut self, value: &[u8]) -> Result<()> {
        let foreign = || not_from_mapper(value);
        let (index, packet) = wire::read_packet(value).with_context(foreign)?;
        let (_, set) = self.0.iter_mut().find(|(own, _)| *own == index).with_context(foreign)?;
        set.add_packet(packet)
    }

    /// Sets the count of each, and forgets the values.
    #[inline]
    fn count(&mut self, counts: &mut [u64]) -> Result<()> {
        for (index, set) in &mut self.0 {
            counts[*index] = set.count_keys()?;
        }
        Ok(())
    }
}

/// The merged states of the current group.
struct Merger {
    /// One for each aggregate. Each holds a single group.
    accumulators: Vec<Box<dyn Accumulator>>,
}

impl Merger {
    fn new(aggregates: &Aggregates, layout: &Layout) -> Result<Merger> {
        let accumulators = aggregates.iter().map(|aggregate| aggregate.accumulator(layout, None));
        let accumulators = accumulators.collect::<Result<_>>()?;
        Ok(Merger { accumulators })
    }

    /// Forgets the last group, and merges the states of this one. `pass_on` gets the key and the
    /// value of each line of a count-distinct.
    #[inline]
    fn merge_group(
        &mut self,
        group: &mut Group<impl Read>,
        mut pass_on: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        for accumulator in &mut self.accumulators {
            accumulator.reset(1);
        }
        while group.next_value()?.is_some() {
            let value = group.value();
            if !wire::is_packet(value) {
                let problem =
                    || format!("line {}: {}", group.line_number(), not_from_mapper(value));
                wire::merge_states(&mut self.accumulators, value).with_context(problem)?;
            } else {
                pass_on(group.key(), value)?;
            }
        }
        Ok(())
    }

    /// Appends each finished aggregate after a tab. `distinct_counts` has a place for every
    /// aggregate, but only those of a count-distinct are used.
    #[inline]
    fn write_results(&self, aggregates: &Aggregates, distinct_counts: &[u64], row: &mut Vec<u8>) {
        let results = self.accumulators.iter().zip(distinct_counts);
        for (aggregate, (accumulator, &distinct_count)) in aggregates.iter().zip(results) {
            row.push(b'\t');
            if aggregate.function == Function::CountDistinct {
                push_count(row, distinct_count);
            } else {
                accumulator.write_result(row);
            }
        }
    }
}

fn not_from_mapper(value: &[u8]) -> String {
    format!("{} was not written by `mr-groupby map` with the same --agg", excerpt(value))
}
