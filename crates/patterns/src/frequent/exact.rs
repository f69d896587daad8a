//! Exact counts across reducers. The wire carries `key<TAB>count`, and then ranked lines.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Context, Result};
use protocol::{Groups, Input, Output, report};
use record::parse_count;

use super::{Flags, Ranking};
use crate::shared::best::first_lines;
use crate::shared::combining::{MAX_TABLE_BYTES, Table};
use crate::shared::counts::total;
use crate::shared::memory;
use crate::shared::side_file;

/// Far more than most need, so that a key that is not listed seldom meets a taken slot.
const SHORTLIST_ROOM: usize = 8192;

pub fn count(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut emit = |key: &[u8], count| if count > 0 { output.count(key, count) } else { Ok(()) };
    let Some(path) = &flags.only else {
        let table = Table::new(memory::for_data()?.min(MAX_TABLE_BYTES), 1);
        return Ok(
            count_all(flags, input, table, |table| Ok(table.drain(&mut emit)?))?.drain(emit)?
        );
    };
    let (_, mut table) = read_shortlist(path)?;
    flags.each_batch(input, |keys| {
        table.find_all(keys, |_, count| count.update(|count| count + 1));
        Ok(())
    })?;
    Ok(table.drain(|key, count| emit(key, count.get()))?)
}

/// Counts the input's keys. `on_full` must empty the table, or fail.
pub(super) fn count_all(
    flags: &Flags,
    input: &mut Input,
    mut table: Table<u64>,
    mut on_full: impl FnMut(&mut Table<u64>) -> Result<()>,
) -> Result<Table<u64>> {
    flags.each_batch(input, |keys| {
        while !table.make_room(keys.spans.len()) {
            on_full(&mut table)?;
        }
        table.look_up(keys, |_, count| *count += 1);
        Ok(())
    })?;
    Ok(table)
}

/// The count that no other key exceeds, and the keys.
fn read_shortlist(path: &Path) -> Result<(u64, Table<Cell<u64>>)> {
    let (mut bound, mut table) = (None, Table::with_capacity(SHORTLIST_ROOM));
    side_file::each_line(path, |line| {
        if bound.is_none() {
            bound =
                Some(parse_count(line).context("it is not from `mr-frequent reduce --shortlist`")?);
        } else {
            table.make_room(1);
            table.entry(line);
        }
        Ok(())
    })?;
    Ok((bound.unwrap_or(u64::MAX), table))
}

pub fn best(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut groups, mut ranking) = (Groups::new(input), Ranking::new(flags.k)?);
    while let Some(mut group) = groups.next_group()? {
        let count = total(&mut group)?;
        ranking.offer(group.key(), count);
        if flags.only.is_none() {
            ranking.best.flush_if_full(output)?;
        }
    }
    let Some(path) = &flags.only else { return Ok(ranking.best.flush(output)?) };
    if ranking.floor > read_shortlist(path)?.0 {
        report::counter(report::STEERING, "proved", 1);
    }
    flags.printer()?.print_all(ranking, output)
}

pub fn finish(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut printer = flags.printer()?;
    first_lines(flags.k, input, |line| printer.print(line, output))
}
