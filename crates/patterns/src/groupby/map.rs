//! The mapper: a table from keys to group numbers, which index each aggregate's states.

use std::io;

use anyhow::Result;
use protocol::{Input, Output};
use record::{Columns, Field, Key, Reader, Row, key, push_count};

use super::accumulator::Accumulator;
use super::aggregate::Function;
use super::{Flags, STATES_MARK, VALUE_MARK};
use crate::combining::{BATCH, KeySet, Keys, MAX_TABLE_BYTES, Table};
use crate::memory;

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
            value: Vec::new(),
        }));
        accumulators.push(aggregate.accumulator(aggregate.type_in(&reader.layout)?, field));
    }
    let share =
        (memory::for_data()? / if distinct.is_empty() { 2 } else { 3 }).min(MAX_TABLE_BYTES);
    let mut groups = GroupTable {
        keys: Keys::new(),
        table: Table::new(share, 1),
        count: 0,
        accumulators,
        memory: share,
    };
    let mut values = KeySet::new(share);

    reader.each_row(|_, row| {
        let place = groups.keys.len();
        key.push(row, groups.keys.begin())?;
        groups.accumulators.iter_mut().try_for_each(|accumulator| accumulator.read(row, place))?;
        distinct.iter_mut().try_for_each(|distinct| distinct.read(row))?;
        groups.keys.keep();
        for distinct in &distinct {
            values.add(
                |line| Ok(distinct.write(groups.keys.get(place), line)),
                |line| output.line(line),
            )?;
        }
        if groups.keys.is_full() {
            groups.absorb(output)?;
        }
        Ok(())
    })?;
    groups.absorb(output)?;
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
    keys: Keys,
    /// Each key's group number, from 1.
    table: Table<u32>,
    count: u32,
    accumulators: Vec<Box<dyn Accumulator>>,
    /// For the states.
    memory: usize,
}

impl GroupTable {
    fn absorb(&mut self, output: &mut Output) -> io::Result<()> {
        let (len, mut groups) = (self.keys.len(), [0; BATCH]);
        while !self.table.make_room(len)
            || self.accumulators.iter().map(|each| each.memory()).sum::<usize>() > self.memory
        {
            self.flush(output)?;
        }
        self.keys.look_up(&mut self.table, |place, number| {
            if *number == 0 {
                self.count += 1;
                *number = self.count;
            }
            groups[place] = *number - 1;
        });
        self.accumulators
            .iter_mut()
            .for_each(|accumulator| accumulator.add(&groups[..len], self.count as usize));
        Ok(())
    }

    fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        let mut states = Vec::new();
        self.table.drain(|key, number| {
            states.clear();
            states.push(STATES_MARK);
            for accumulator in &self.accumulators {
                accumulator.write_state(number as usize - 1, &mut states);
                states.push(b'\t');
            }
            output.pair(key, &states[..states.len() - 1])
        })?;
        self.accumulators.iter_mut().for_each(|accumulator| accumulator.reset(0));
        self.count = 0;
        Ok(())
    }
}

/// A count-distinct, whose values go on the wire one by one.
struct Distinct {
    index: usize,
    field: Field,
    value: Vec<u8>,
}

impl Distinct {
    fn read(&mut self, row: &Row) -> Result<()> {
        self.value.clear();
        self.field.push_key(row, &mut self.value).map(drop)
    }

    /// False if the value is missing.
    fn write(&self, key: &[u8], line: &mut Vec<u8>) -> bool {
        line.extend_from_slice(key);
        line.extend([b'\t', VALUE_MARK]);
        push_count(line, self.index as u64);
        line.push(key::SEPARATOR);
        line.extend_from_slice(&self.value);
        !self.value.is_empty()
    }
}
