//! The groups that a mapper holds, in bounded memory.
//!
//! A hash table gives each key a number, and that number indexes one array of states for each
//! aggregate. When either is full, all groups are written out and the mapper starts again.

use std::io;

use anyhow::Result;
use protocol::Output;
use record::{BATCH, Rows, Spans};

use super::accumulator::Accumulator;
use super::distinct::Serial;
use super::ordered::ValueBuffer;
use super::wire;
use crate::shared::combining::Table;

pub struct GroupTable {
    /// The groups since the last flush.
    numbers: Table<()>,
    /// The number of groups that have been flushed.
    flushed_groups: Serial,
    /// The group of each row of the batch that was added last.
    batch_groups: [u32; BATCH],
    contents: Contents,
    /// The bytes that the states of all accumulators may take together.
    state_budget: usize,
}

impl GroupTable {
    /// The keys may take `share` bytes, and the states as many again.
    pub fn new(contents: Contents, share: usize) -> GroupTable {
        let numbers = Table::new(share);
        GroupTable {
            numbers,
            flushed_groups: 0,
            batch_groups: [0; BATCH],
            contents,
            state_budget: share,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.key_count() == 0
    }

    /// Reads the values of a batch. No group changes yet, since a row may be bad.
    #[inline]
    pub fn read(&mut self, rows: &Rows) -> Result<()> {
        let Contents { accumulators, buffers } = &mut self.contents;
        accumulators.iter_mut().try_for_each(|accumulator| accumulator.read(rows))?;
        buffers.iter_mut().try_for_each(|values| values.read(rows))
    }

    /// Adds the batch that was read last, whose rows have these keys.
    pub fn add(&mut self, keys: Spans, output: &mut Output) -> io::Result<()> {
        let row_count = keys.spans.len();
        while !self.make_room(row_count) {
            self.flush(output)?;
        }

        self.numbers.number(keys, &mut self.batch_groups);
        let groups = &self.batch_groups[..row_count];
        for accumulator in &mut self.contents.accumulators {
            accumulator.add(groups, self.numbers.key_count());
        }
        for values in &mut self.contents.buffers {
            values.add(groups);
        }
        Ok(())
    }

    /// Starts with the serial number of each row's group, for the batch that was added last.
    pub fn serials(&self) -> [Serial; BATCH] {
        self.batch_groups.map(|group| self.flushed_groups + Serial::from(group))
    }

    /// Gives an empty table one group with no rows, under the empty key.
    pub fn add_empty_group(&mut self) {
        self.numbers.make_room(1);
        self.numbers.number_of(b"");
        self.reset_states();
    }

    /// Writes the lines of each group, and empties the table.
    pub fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        let group_count = self.numbers.key_count();
        for values in &mut self.contents.buffers {
            values.begin_flush(group_count);
        }

        let Contents { accumulators, buffers } = &mut self.contents;
        self.numbers.drain_numbered(|key, group| {
            wire::write_states(key, accumulators, group, output)?;
            buffers.iter_mut().try_for_each(|values| values.write_group(key, group, output))
        })?;
        self.flushed_groups += group_count as Serial;
        self.reset_states();
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, row_count: usize) -> bool {
        self.numbers.make_room(row_count)
            && self.state_bytes() <= self.state_budget
            && self.contents.buffers.iter_mut().all(ValueBuffer::make_room)
    }

    #[inline]
    fn state_bytes(&self) -> usize {
        self.contents.accumulators.iter().map(|accumulator| accumulator.memory()).sum()
    }

    /// Gives each group the state of no values.
    fn reset_states(&mut self) {
        for accumulator in &mut self.contents.accumulators {
            accumulator.reset(self.numbers.key_count());
        }
    }
}

/// All that the aggregates hold of the groups.
#[derive(Default)]
pub struct Contents {
    /// One for each aggregate that has a state.
    pub accumulators: Vec<Box<dyn Accumulator>>,
    /// One for each column whose values are needed in order.
    pub buffers: Vec<ValueBuffer>,
}
