//! The combiner and the reducer, which hold one group.

use std::io::Read;

use anyhow::{Context, Result};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output};
use record::{Columns, Key, Layout, key, parse_count, push_count};
use shuffle::{ExternalSort, Store};

use super::accumulator::{Accumulator, states_of};
use super::aggregate::Function;
use super::{Flags, STATES_MARK, VALUE_MARK};
use crate::shared::memory;

pub fn combine(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut merger = Merger::new(flags, &Layout::new(&flags.reading, &flags.used())?)?;
    let (mut groups, mut states) = (Groups::new(input), Vec::new());
    while let Some(mut group) = groups.next_group()? {
        merger.take(&mut group, |key, value| Ok(output.pair(key, value)?))?;
        output.pair(group.key(), states_of(&merger.accumulators, 0, &mut states))?;
    }
    Ok(())
}

pub fn finish(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading, &flags.used())?;
    let (mut merger, types) =
        (Merger::new(flags, &layout)?, layout.types_of(Columns::of(&flags.key)));
    let store = Store::new(std::env::temp_dir(), 0);
    let mut values = ExternalSort::new(&store, memory::for_data()?);
    let (mut groups, mut counts) = (Groups::new(input), vec![0; flags.agg.0.len()]);
    let (mut line, mut scratch) = (Vec::new(), Vec::new());
    while let Some(mut group) = groups.next_group()? {
        counts.fill(0);
        if merger.take(&mut group, |_, value| Ok(values.push(value)?))? {
            count_distinct(&mut values, &mut scratch, &mut counts)?;
        }
        line.clear();
        Key::write(&types, group.key(), &mut scratch, &mut line)?;
        for ((aggregate, accumulator), &count) in
            flags.agg.0.iter().zip(&merger.accumulators).zip(&counts)
        {
            line.push(b'\t');
            match aggregate.function {
                Function::CountDistinct => push_count(&mut line, count),
                _ => accumulator.write_result(&mut line),
            }
        }
        output.line(&line[usize::from(types.is_empty())..])?;
    }
    Ok(())
}

/// Sorts them again, since only a shuffle of whole lines has brought equal values together.
fn count_distinct(values: &mut ExternalSort, last: &mut Vec<u8>, counts: &mut [u64]) -> Result<()> {
    last.clear();
    values.drain(|value| {
        if value != &last[..] {
            let index =
                value[1..].split(|&byte| byte == key::SEPARATOR).next().and_then(parse_count);
            *index
                .and_then(|index| counts.get_mut(index as usize))
                .with_context(|| foreign(value))? += 1;
            value.clone_into(last);
        }
        Ok(())
    })
}

struct Merger {
    accumulators: Vec<Box<dyn Accumulator>>,
    last_value: Vec<u8>,
}

impl Merger {
    fn new(flags: &Flags, layout: &Layout) -> Result<Merger> {
        let accumulators = flags
            .agg
            .0
            .iter()
            .map(|aggregate| Ok(aggregate.accumulator(aggregate.type_in(layout)?, None)));
        Ok(Merger { accumulators: accumulators.collect::<Result<_>>()?, last_value: Vec::new() })
    }

    /// Merges a group's states, and passes on its count-distinct values, if there are any.
    #[inline]
    fn take(
        &mut self,
        group: &mut Group<impl Read>,
        mut pass_on: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<bool> {
        self.accumulators.iter_mut().for_each(|accumulator| accumulator.reset(1));
        self.last_value.clear();
        while group.next_value()?.is_some() {
            match group.value() {
                value if !value.is_empty() && value == self.last_value => {}
                value @ [VALUE_MARK, ..] => {
                    value.clone_into(&mut self.last_value);
                    pass_on(group.key(), value)?;
                }
                value => self
                    .merge(value)
                    .with_context(|| format!("line {}: {}", group.line_number(), foreign(value)))?,
            }
        }
        Ok(!self.last_value.is_empty())
    }

    #[inline]
    fn merge(&mut self, value: &[u8]) -> Option<()> {
        let mut states = value.strip_prefix(&[STATES_MARK])?.split(|&byte| byte == b'\t');
        self.accumulators
            .iter_mut()
            .try_for_each(|accumulator| accumulator.merge(states.next()?))?;
        states.next().is_none().then_some(())
    }
}

fn foreign(value: &[u8]) -> String {
    format!("{} was not written by `mr-groupby map` with the same --agg", excerpt(value))
}
