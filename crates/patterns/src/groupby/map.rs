//! The mapper, which aggregates its split and writes the partial states of each group.

use std::io::Read;

use anyhow::Result;
use protocol::{Input, Output};
use record::{Key, Keys, Reader};

use super::aggregate::Aggregates;
use super::distinct::DistinctColumn;
use super::flags::Flags;
use super::function::Function;
use super::group_table::{Contents, GroupTable};
use super::ordered::ValueBuffer;
use crate::shared::combining::MAX_TABLE_BYTES;
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, &flags.used_columns())?;
    reader.forgo_whole_rows();
    let key = Key::bind(&mut reader, flags.key())?;

    // The groups' keys, their states and any values that wait for a packet get equal shares.
    let senders = flags.aggregates.sender_count();
    let shares = if senders == 0 { 2 } else { 3 };
    let share = (memory::for_data()? / shares).min(MAX_TABLE_BYTES);
    let BoundAggregates { contents, mut distinct_columns } =
        BoundAggregates::new(&flags.aggregates, &mut reader, share / senders.max(1))?;
    let mut groups = GroupTable::new(contents, share);

    let mut key_buffer = Keys::default();
    reader.each_batch(|_, rows| {
        // All values are read before any is added. If a row is bad, the reader offers the rows of
        // this batch again one by one, and none of them may have been counted by then.
        let keys = key_buffer.of(&key, rows)?;
        groups.read(rows)?;
        for column in &mut distinct_columns {
            column.read(rows)?;
        }
        groups.add(keys, output)?;
        for column in &mut distinct_columns {
            column.add(keys, &groups.serials()[..rows.count()], output)?;
        }
        Ok(())
    })?;

    if flags.key().is_empty() && groups.is_empty() {
        // With no key, even an empty input has a row. The reducer cannot make that row up by
        // itself, since Hadoop drops what the reducer of an empty partition writes.
        groups.add_empty_group();
    }
    groups.flush(output)?;
    for column in distinct_columns {
        column.finish(output)?;
    }
    Ok(())
}

/// The aggregates, each bound to the field that it reads.
#[derive(Default)]
struct BoundAggregates {
    contents: Contents,
    /// One for each count-distinct.
    distinct_columns: Vec<DistinctColumn>,
}

impl BoundAggregates {
    /// Each aggregate that sends packets may take `memory`.
    fn new(
        aggregates: &Aggregates,
        reader: &mut Reader<impl Read>,
        memory: usize,
    ) -> Result<BoundAggregates> {
        let mut bound = BoundAggregates::default();
        for (index, aggregate) in aggregates.iter().enumerate() {
            let field = match &aggregate.column {
                Some(column) => Some(reader.bind(column, aggregate.function.default_kind())?),
                None => None,
            };
            bound
                .contents
                .accumulators
                .extend(aggregate.accumulator(&reader.layout, field.clone())?);

            if aggregates.sender_for(index) == Some(index)
                && let Some(field) = field
            {
                if aggregate.function == Function::CountDistinct {
                    bound.distinct_columns.push(DistinctColumn::new(index, field, memory));
                } else {
                    bound.contents.buffers.push(ValueBuffer::new(index, field, memory));
                }
            }
        }
        Ok(bound)
    }
}
