//! Merges the sketches of many mappers into one that has no more candidates than each of them.
//!
//! The candidates are merged as the summaries of Misra and Gries (1982) are. A key's count is at
//! most the floor plus its excess. So the lowest excess that is kept can be taken from all, and
//! added to the floor.

use anyhow::{Result, ensure};
use protocol::{Groups, Input, Output};
use shuffle::Store;

use super::counting_filter::{CHUNKS, CountingFilter};
use super::flags::Flags;
use super::map::limits_for;
use super::ranking::{Ranked, Ranking};
use super::wire::{self, EXCESS, FLOOR, ROWS};
use crate::shared::bins::{self, BIN, Bins};
use crate::shared::counts::total;

/// The candidates may take one part in this many of the memory.
const MEMORY_DIVISOR: usize = 4;

pub fn merge(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    ensure!(!flags.exact, "`merge` would lose the counts of --exact; use `combine`");
    let mut ranking = Ranking::new(limits_for(flags)?.candidates as u64)?;
    let mut filter = CountingFilter::new();
    let store = Store::new(std::env::temp_dir(), 0);
    let mut bins = Bins::new(&store)?;
    let mut floor = 0;
    let mut rows = 0;
    let mut candidates = 0;
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        match group.key() {
            EXCESS => {}
            FLOOR => floor = total(&mut group)?,
            ROWS => rows = total(&mut group)?,
            [BIN, ..] => bins.add_up(&mut group, |key, excess| {
                ranking.best.keep_within(MEMORY_DIVISOR);
                ranking.offer(key, excess);
                candidates += 1;
                Ok(())
            })?,
            _ => {
                wire::add_chunks(&mut filter, &mut group)?;
            }
        }
    }

    let taken = if ranking.best.len() < candidates { ranking.lowest_count()? } else { 0 };
    output.count(EXCESS, 1)?;
    output.count(FLOOR, floor.saturating_add(taken))?;
    output.count(ROWS, rows)?;
    (0..CHUNKS).try_for_each(|chunk| wire::write_chunk(&filter, chunk, output))?;
    let lines = ranking.best.into_sorted();
    let kept: Vec<Ranked> = lines.iter().map(|line| Ranked::parse(line)).collect::<Result<_>>()?;
    Ok(bins::send_in_order(kept.iter().map(|ranked| (ranked.key, ranked.count - taken)), output)?)
}
