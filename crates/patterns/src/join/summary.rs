//! What the jobs before a join make of the small side: its rows, its keys, or a filter of them.

use std::io::Write;

use anyhow::Result;
use protocol::{Input, Output, report, task};
use record::{Files, Layout};

use super::Flags;
use super::replicated::footprint;
use super::rows::Rows;
use crate::shared::bloom::{self, Builder, Shape, Size};
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::hyperloglog::Sketch;
use crate::shared::memory;

#[derive(clap::Args)]
pub struct BloomFlags {
    #[command(flatten)]
    size: Size,
    /// Let more keys pass rather than make the filter larger than this
    #[arg(long, value_name = "BYTES", default_value_t = u64::MAX, hide_default_value = true)]
    room: u64,
    #[command(flatten)]
    join: Flags,
}

/// Writes `key<TAB>row`, and counts the memory that a mapper will need to hold them.
pub fn rows(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (reader, mut rows) = Rows::open(flags, flags.small, Files::All, input)?;
    let (mut key, mut bytes, is_shown) = (Vec::new(), 0, flags.kind.shows(flags.small));
    reader.each_row(|layout, row| {
        key.clear();
        if rows.push_key(row, &mut key)? {
            let text = if is_shown { rows.text(layout, row) } else { b"" };
            bytes += footprint(key.len(), text.len());
            output.pair(&key, text)?;
        }
        Ok(())
    })?;
    if task::under_engine() {
        report::counter(report::STEERING, "table-bytes", bytes as i64);
    }
    Ok(())
}

pub fn keys(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut set = KeySet::new(memory::for_data()?.min(MAX_TABLE_BYTES));
    each_key(flags, input, |key| {
        set.add(|into| Ok(into.write_all(key).map(|()| true)?), |key| output.line(key))
    })?;
    Ok(set.finish(|key| output.line(key))?)
}

pub fn count(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sketch = Sketch::default();
    each_key(flags, input, |key| {
        sketch.insert(key);
        Ok(())
    })?;
    bloom::capacity::write(&sketch, output)
}

pub fn bloom(
    BloomFlags { size, room, join }: &BloomFlags,
    input: &mut Input,
    output: &mut Output,
) -> Result<()> {
    let types = Layout::new(join.reading(join.small), &[])?.types_of(&join.key(join.small)?);
    let mut filter = Builder::new(Shape::new(size.capacity, size.error_rate, types).within(*room))?;
    each_key(join, input, |key| {
        filter.insert(key);
        Ok(())
    })?;
    Ok(filter.finish().write(output)?)
}

fn each_key(
    flags: &Flags,
    input: &mut Input,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let ((reader, rows), mut key) =
        (Rows::open(flags, flags.small, Files::All, input)?, Vec::new());
    reader.each_row(|_, row| {
        key.clear();
        if rows.push_key(row, &mut key)? { visit(&key) } else { Ok(()) }
    })
}
