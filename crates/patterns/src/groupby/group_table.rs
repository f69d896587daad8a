//! The groups that a mapper holds, in bounded memory.
//!
//! A hash table gives each key a number, and that number indexes one array of states for each
//! aggregate. When either is full, all groups are written out and the mapper starts again.

use std::hint::select_unpredictable;
use std::io;

use anyhow::Result;
use protocol::Output;
use record::{BATCH, Keys, Rows, Spans};

use super::accumulator::Accumulator;
use super::distinct::Serial;
use super::wire;
use crate::shared::combining::Table;

pub struct GroupTable {
    /// Each key's group number plus one, since the table gives a new key the value 0.
    numbers: Table<u32>,
    /// The groups since the last flush. They are numbered from 0, in the order in which they came.
    group_count: u32,
    /// The number of groups that have been flushed.
    flushed_groups: Serial,
    /// The group of each row of the batch that was added last.
    batch_groups: [u32; BATCH],
    /// One for each aggregate.
    accumulators: Vec<Box<dyn Accumulator>>,
    /// The bytes that the states of all accumulators may take together.
    state_budget: usize,
}

impl GroupTable {
    /// The keys may take `share` bytes, and the states as many again.
    pub fn new(accumulators: Vec<Box<dyn Accumulator>>, share: usize) -> GroupTable {
        let numbers = Table::new(share, 1);
        GroupTable {
            numbers,
            group_count: 0,
            flushed_groups: 0,
            batch_groups: [0; BATCH],
            accumulators,
            state_budget: share,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.group_count == 0
    }

    /// Reads the values of a batch. No group changes yet, since a row may be bad.
    #[inline]
    pub fn read(&mut self, rows: &Rows) -> Result<()> {
        self.accumulators.iter_mut().try_for_each(|accumulator| accumulator.read(rows))
    }

    /// Adds the batch that was read last, whose rows have these keys.
    pub fn add(&mut self, keys: Spans, output: &mut Output) -> io::Result<()> {
        let row_count = keys.spans.len();
        while !self.numbers.make_room(row_count) || self.state_bytes() > self.state_budget {
            self.flush(output)?;
        }
        self.number_groups(keys);
        for accumulator in &mut self.accumulators {
            accumulator.add(&self.batch_groups[..row_count], self.group_count as usize);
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
        self.group_count = 1;
        *self.numbers.entry(b"") = self.group_count;
        self.reset_states();
    }

    /// Writes a line for each group, and empties the table.
    pub fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        // Keys leave the table in an order that has nothing to do with their numbers. They are
        // gathered into batches, so that the cache misses on their states can overlap.
        let mut keys = Keys::default();
        let mut groups = [0; BATCH];
        let mut buffer = Vec::new();
        self.numbers.drain(|key, number| {
            groups[keys.count()] = number - 1;
            keys.begin().extend_from_slice(key);
            keys.keep();
            if keys.is_full() {
                write_batch(&self.accumulators, keys.take(), &groups, &mut buffer, output)?;
            }
            io::Result::Ok(())
        })?;
        write_batch(&self.accumulators, keys.take(), &groups, &mut buffer, output)?;
        self.flushed_groups += Serial::from(self.group_count);
        self.group_count = 0;
        self.reset_states();
        Ok(())
    }

    /// Puts the group number of each key into `batch_groups`. A new key gets the next number.
    #[inline(always)]
    fn number_groups(&mut self, keys: Spans) {
        let groups = &mut self.batch_groups;
        let mut group_count = self.group_count;
        self.numbers.look_up(keys, |index, number| {
            // There is no branch here, since new and known keys come in no predictable order.
            let is_new = *number == 0;
            group_count += u32::from(is_new);
            *number = select_unpredictable(is_new, group_count, *number);
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            groups[index % BATCH] = *number - 1;
        });
        self.group_count = group_count;
    }

    #[inline]
    fn state_bytes(&self) -> usize {
        self.accumulators.iter().map(|accumulator| accumulator.memory()).sum()
    }

    /// Gives each group the state of no values.
    fn reset_states(&mut self) {
        for accumulator in &mut self.accumulators {
            accumulator.reset(self.group_count as usize);
        }
    }
}

/// Writes a line for each key. The start of `groups` has their group numbers.
fn write_batch(
    accumulators: &[Box<dyn Accumulator>],
    keys: Spans,
    groups: &[u32; BATCH],
    buffer: &mut Vec<u8>,
    output: &mut Output,
) -> io::Result<()> {
    let groups = &groups[..keys.spans.len()];
    for accumulator in accumulators {
        accumulator.prefetch(groups);
    }
    for (key, &group) in keys.iter().zip(groups) {
        output.pair(key, wire::write_states(accumulators, group as usize, buffer))?;
    }
    Ok(())
}
