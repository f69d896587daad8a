//! The shortlist: the keys with the highest estimates, which a second job counts exactly.
//!
//! Its first line is the *bound*, a count that no key off the list exceeds. Each further line is a
//! key. If the k-th exact count on the list is above the bound, the list holds the whole answer.
//! Every line starts with [`MARK`].

use std::cell::Cell;
use std::path::Path;

use anyhow::{Context, Result};
use protocol::{Output, report};
use record::parse_count;

use super::ranking::{Ranked, Ranking};
use crate::shared::combining::Table;
use crate::shared::side_file;

/// The table has far more room than most lists need, so that the search for a key that is not
/// listed nearly always ends at its first slot.
const TABLE_ROOM: usize = 8192;

/// The job that writes the list may write ranked lines instead, so the last job reads its output.
/// This byte tells the two apart, and makes the list sort after all ranked lines.
pub const MARK: u8 = b'~';

/// How many keys to list if `k` are wanted. Spare ones bring the bound well below the k-th count.
pub fn length_for(k: u64) -> u64 {
    k.saturating_mul(4).saturating_add(1)
}

/// Writes the list. A counter tells the pipeline if an exact count of it might prove the answer.
pub fn write(ranking: Ranking, k: u64, bound: u64, output: &mut Output) -> Result<()> {
    let lines = ranking.best.into_sorted();
    // No estimate is too low, so the k-th count can be above the bound only if its estimate is.
    if let Some(kth) = lines.get(k as usize - 1)
        && Ranked::parse(kth)?.count > bound
    {
        report::counter(report::STEERING, "shortlisted", lines.len() as i64);
    }
    let mut write_marked = |text: &[u8]| output.line(&[&[MARK], text].concat());
    write_marked(bound.to_string().as_bytes())?;
    for line in &lines {
        write_marked(Ranked::parse(line)?.key)?;
    }
    Ok(())
}

pub struct Shortlist {
    /// `None` if the file is empty, which proves nothing.
    bound: Option<u64>,
    /// A counter for each key, which starts at 0.
    pub counts: Table<Cell<u64>>,
}

impl Shortlist {
    pub fn read(path: &Path) -> Result<Shortlist> {
        const FOREIGN: &str = "it is not from `mr-frequent reduce --shortlist`";
        let mut bound = None;
        let mut counts = Table::with_capacity(TABLE_ROOM);
        side_file::each_line(path, |line| {
            let line = line.strip_prefix(&[MARK]).context(FOREIGN)?;
            if bound.is_none() {
                bound = Some(parse_count(line).context(FOREIGN)?);
            } else {
                counts.make_room(1);
                counts.entry(line);
            }
            Ok(())
        })?;
        Ok(Shortlist { bound, counts })
    }

    /// Whether every key off the list is rarer than a key with this count.
    pub fn is_complete_down_to(&self, count: u64) -> bool {
        self.bound.is_some_and(|bound| count > bound)
    }
}
