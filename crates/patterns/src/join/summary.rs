//! The mappers that summarise the small side, in a job before the join itself.
//!
//! A replicated join needs that side's rows. A semi-join reduction needs only its keys, or a Bloom
//! filter of them. All leave out the rows whose key has a missing value, which match nothing.

use anyhow::Result;
use protocol::{Input, Output, report, task};
use record::{Files, Keys, Layout};

use super::flags::{BloomFlags, Flags};
use super::hash_table;
use super::rows::SideRows;
use crate::shared::bloom::{Builder, Shape, capacity};
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::hyperloglog::Sketch;
use crate::shared::memory;

/// Writes `key<TAB>row` for each row.
///
/// It also reports the memory that a mapper will need to hold these lines. The plan could only
/// estimate that, and the pipeline turns to a repartition join if it is too much.
pub fn rows(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (reader, mut side_rows) = SideRows::open(flags, flags.small, Files::All, input)?;
    let is_shown = flags.kind.shows(flags.small);
    let mut key_buffer = Keys::default();
    let mut table_bytes = 0;
    reader.each_batch(|layout, rows| {
        let keys = side_rows.keys(rows, &mut key_buffer)?;
        for (index, key) in keys.iter().enumerate() {
            if !side_rows.can_match(key) {
                continue;
            }
            let text = if is_shown { side_rows.text(layout, &rows.get(index)) } else { b"" };
            table_bytes += hash_table::bytes_for_row(key.len(), text.len());
            output.pair(key, text)?;
        }
        Ok(())
    })?;
    if task::under_engine() {
        report::counter(report::STEERING, "table-bytes", table_bytes as i64);
    }
    Ok(())
}

/// Writes each key on a line of its own, without the repeats that the mapper's memory can catch.
pub fn keys(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut seen = KeySet::new(memory::for_data()?.min(MAX_TABLE_BYTES));
    each_key(flags, input, |key| {
        let copy_key = |into: &mut Vec<u8>| {
            into.extend_from_slice(key);
            Ok(true)
        };
        seen.add(copy_key, |key| output.line(key))
    })?;
    Ok(seen.finish(|key| output.line(key))?)
}

/// Writes a sketch of the number of distinct keys, from which a Bloom filter gets its capacity.
pub fn count(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sketch = Sketch::default();
    each_key(flags, input, |key| {
        sketch.insert(key);
        Ok(())
    })?;
    capacity::write(&sketch, output)
}

/// Writes a Bloom filter of the keys. The join's reducer removes the false positives, so a filter
/// that had to be made smaller costs only time.
pub fn bloom(flags: &BloomFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let BloomFlags { size, room, join } = flags;
    let layout = Layout::new(join.reading(join.small), &[])?;
    let key_types = layout.types_of(&join.key(join.small)?);
    let shape = Shape::new(size.capacity, size.error_rate, key_types).within(*room);
    let mut builder = Builder::new(shape)?;
    each_key(join, input, |key| {
        builder.insert(key);
        Ok(())
    })?;
    Ok(builder.finish().write(output)?)
}

/// Gives `visit` the key of each row that can match.
fn each_key(
    flags: &Flags,
    input: &mut Input,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (reader, side_rows) = SideRows::open(flags, flags.small, Files::All, input)?;
    let mut key = Vec::new();
    reader.each_row(|_, row| {
        key.clear();
        let can_match = side_rows.push_key(row, &mut key)?;
        if can_match { visit(&key) } else { Ok(()) }
    })
}
