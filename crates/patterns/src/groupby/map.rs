//! The mapper, which aggregates its split and writes the partial states of each group.

use std::io::Read;

use anyhow::Result;
use protocol::{Input, Output};
use record::{BATCH, Field, Key, Keys, Reader, Rows, Spans};

use super::accumulator::Accumulator;
use super::aggregate::{Aggregates, Function};
use super::flags::Flags;
use super::group_table::GroupTable;
use super::values::Value;
use super::wire;
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, &flags.used_columns())?;
    let key = Key::bind(&mut reader, flags.key())?;
    let BoundAggregates { accumulators, mut distinct_columns } =
        BoundAggregates::new(&flags.aggregates, &mut reader)?;

    // The groups' keys, their states and any distinct values get equal shares of the memory.
    let shares = if distinct_columns.is_empty() { 2 } else { 3 };
    let share = (memory::for_data()? / shares).min(MAX_TABLE_BYTES);
    let mut groups = GroupTable::new(accumulators, share);
    let mut distinct_lines = KeySet::new(share);

    let mut key_buffer = Keys::default();
    reader.each_batch(|_, rows| {
        // All values are read before any is added. If a row is bad, the reader offers the rows of
        // this batch again one by one, and none of them may have been counted by then.
        let keys = key_buffer.of(&key, rows)?;
        groups.read(rows)?;
        for column in &mut distinct_columns {
            column.read(rows)?;
        }
        for column in &distinct_columns {
            column.add_lines(keys, &mut distinct_lines, output)?;
        }
        Ok(groups.add(keys, output)?)
    })?;

    if flags.key().is_empty() && groups.is_empty() {
        // With no key, even an empty input has a row. The reducer cannot make that row up by
        // itself, since Hadoop drops what the reducer of an empty partition writes.
        groups.add_empty_group();
    }
    groups.flush(output)?;
    distinct_lines.finish(|line| output.line(line))?;
    Ok(())
}

/// The aggregates, each bound to the field that it reads.
struct BoundAggregates {
    /// One for each aggregate.
    accumulators: Vec<Box<dyn Accumulator>>,
    /// One for each count-distinct.
    distinct_columns: Vec<DistinctColumn>,
}

impl BoundAggregates {
    fn new(aggregates: &Aggregates, reader: &mut Reader<impl Read>) -> Result<BoundAggregates> {
        let mut accumulators = Vec::new();
        let mut distinct_columns = Vec::new();
        for (index, aggregate) in aggregates.iter().enumerate() {
            let field = match &aggregate.column {
                Some(column) => Some(reader.bind(column, aggregate.default_kind())?),
                None => None,
            };
            if aggregate.function == Function::CountDistinct
                && let Some(field) = &field
            {
                distinct_columns.push(DistinctColumn::new(index, field.clone()));
            }
            accumulators.push(aggregate.accumulator(&reader.layout, field)?);
        }
        Ok(BoundAggregates { accumulators, distinct_columns })
    }
}

/// The column of a count-distinct, whose values go on the wire one by one.
struct DistinctColumn {
    /// The place of its aggregate in `--agg`, from 0.
    index: usize,
    field: Field,
    /// The values of the batch that was read last. A missing one is empty.
    values: [Vec<u8>; BATCH],
}

impl DistinctColumn {
    fn new(index: usize, field: Field) -> DistinctColumn {
        DistinctColumn { index, field, values: std::array::from_fn(|_| Vec::new()) }
    }

    fn read(&mut self, rows: &Rows) -> Result<()> {
        Value::read(&mut self.values, Some(&self.field), rows)
    }

    /// Adds a line for each value that was read last to `lines`, which drops most repeats.
    fn add_lines(&self, keys: Spans, lines: &mut KeySet, output: &mut Output) -> Result<()> {
        for (key, value) in keys.iter().zip(&self.values) {
            if value.is_empty() {
                continue;
            }
            let write_line = |line: &mut Vec<u8>| {
                wire::write_distinct_line(key, self.index, value, line);
                Ok(true)
            };
            lines.add(write_line, |line| output.line(line))?;
        }
        Ok(())
    }
}
