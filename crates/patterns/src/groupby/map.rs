//! The mapper: a table from keys to group numbers, which index each aggregate's states.

use std::io;

use anyhow::Result;
use protocol::{Input, Output};
use record::{BATCH, Columns, Field, Key, Keys, Reader, Spans, key, push_count};

use super::accumulator::{Accumulator, states_of};
use super::aggregate::Function;
use super::values::Value;
use super::{Flags, VALUE_MARK};
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES, Table};
use crate::shared::memory;

pub fn run(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, &flags.used())?;
    let key = Key::bind(&mut reader, Columns::of(&flags.key))?;
    let (mut accumulators, mut distinct) = (Vec::new(), Vec::new());
    for (index, aggregate) in flags.agg.0.iter().enumerate() {
        let field = aggregate
            .column
            .as_ref()
            .map(|column| reader.bind(column, aggregate.kind()))
            .transpose()?;
        let is_distinct = aggregate.function == Function::CountDistinct;
        distinct.extend(field.clone().filter(|_| is_distinct).map(|field| Distinct {
            index,
            field,
            values: std::array::from_fn(|_| Vec::new()),
        }));
        accumulators.push(aggregate.accumulator(aggregate.type_in(&reader.layout)?, field));
    }
    let share =
        (memory::for_data()? / if distinct.is_empty() { 2 } else { 3 }).min(MAX_TABLE_BYTES);
    let mut groups =
        GroupTable { table: Table::new(share, 1), count: 0, accumulators, memory: share };
    let (mut keys, mut values) = (Keys::default(), KeySet::new(share));

    reader.each_batch(|_, rows| {
        let keys = keys.of(&key, rows)?;
        groups.accumulators.iter_mut().try_for_each(|accumulator| accumulator.read(rows))?;
        distinct.iter_mut().try_for_each(|Distinct { field, values, .. }| {
            Value::read(values, Some(field), rows)
        })?;
        for distinct in &distinct {
            for (key, value) in keys.iter().zip(&distinct.values) {
                values
                    .add(|line| Ok(distinct.write(key, value, line)), |line| output.line(line))?;
            }
        }
        Ok(groups.absorb(keys, output)?)
    })?;
    if key.0.is_empty() && groups.count == 0 {
        // Hadoop drops what the reducer of an empty partition writes, so ours must get something.
        groups.table.make_room(1);
        *groups.table.entry(b"") = 1;
        groups.accumulators.iter_mut().for_each(|accumulator| accumulator.reset(1));
    }
    groups.flush(output)?;
    Ok(values.finish(|line| output.line(line))?)
}

struct GroupTable {
    /// Each key's group number, from 1.
    table: Table<u32>,
    count: u32,
    accumulators: Vec<Box<dyn Accumulator>>,
    /// For the states.
    memory: usize,
}

impl GroupTable {
    fn absorb(&mut self, keys: Spans, output: &mut Output) -> io::Result<()> {
        let (len, mut groups) = (keys.spans.len(), [0; BATCH]);
        while !self.table.make_room(len)
            || self.accumulators.iter().map(|each| each.memory()).sum::<usize>() > self.memory
        {
            self.flush(output)?;
        }
        let mut count = self.count;
        self.table.look_up(keys, |place, number| {
            let is_new = *number == 0;
            count += u32::from(is_new);
            *number = std::hint::select_unpredictable(is_new, count, *number);
            groups[place % BATCH] = *number - 1;
        });
        self.count = count;
        self.accumulators
            .iter_mut()
            .for_each(|accumulator| accumulator.add(&groups[..len], self.count as usize));
        Ok(())
    }

    fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        let (mut keys, mut groups, mut states) = (Keys::default(), [0; BATCH], Vec::new());
        let mut write = |keys: Spans, groups: &[u32]| {
            self.accumulators.iter().for_each(|each| each.prefetch(&groups[..keys.spans.len()]));
            keys.iter().zip(groups).try_for_each(|(key, &group)| {
                output.pair(key, states_of(&self.accumulators, group as usize, &mut states))
            })
        };
        self.table.drain(|key, number| {
            groups[keys.count()] = number - 1;
            keys.begin().extend_from_slice(key);
            keys.keep();
            if keys.is_full() { write(keys.take(), &groups) } else { Ok(()) }
        })?;
        write(keys.take(), &groups)?;
        self.accumulators.iter_mut().for_each(|accumulator| accumulator.reset(0));
        self.count = 0;
        Ok(())
    }
}

/// A count-distinct, whose values go on the wire one by one.
struct Distinct {
    index: usize,
    field: Field,
    /// Those of the batch.
    values: [Vec<u8>; BATCH],
}

impl Distinct {
    /// False if the value is missing.
    fn write(&self, key: &[u8], value: &[u8], line: &mut Vec<u8>) -> bool {
        line.extend_from_slice(key);
        line.extend([b'\t', VALUE_MARK]);
        push_count(line, self.index as u64);
        line.push(key::SEPARATOR);
        line.extend_from_slice(value);
        !value.is_empty()
    }
}
