//! The replicated join, also known as the broadcast or map-side hash join.
//!
//! Every mapper holds a hash table of the whole small side, and probes it with each row of its
//! own split of the large side. There is no shuffle and no reducer.

use anyhow::{Context, Result, ensure};
use protocol::{Input, Output, report, task};
use record::{BAD_ROWS, BATCH, Files, Keys};

use super::flags::ReplicatedFlags;
use super::hash_table::{Found, Loaded, OTHER_STRATEGIES};
use super::kind::JoinType;
use super::rows::SideRows;
use super::splice::{Splice, blank_row, width_of};
use crate::shared::sides::Side;

pub fn map(flags: &ReplicatedFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let ReplicatedFlags { table: path, earlier_bad_rows, join } = flags;
    let kind = join.kind;
    ensure!(kind.can_hold(join.small), refusal(kind, join.small));
    carry_bad_rows(*earlier_bad_rows);
    let loaded = Loaded::new(path).with_context(|| path.display().to_string())?;
    let table = loaded.table();
    let blank =
        blank_row(join.width_in_result(join.small)?.unwrap_or_else(|| width_of(table.first_row())));
    let mut splice = Splice::new(join)?;

    let large = join.small.other();
    let keeps_unmatched = kind.keeps_unmatched(large);
    let (reader, mut side_rows) = SideRows::open(join, large, Files::All, input)?;
    let mut key_buffer = Keys::default();
    let mut found = [Found::default(); BATCH];
    reader.each_batch(|layout, rows| {
        // A key with a missing value needs no test of its own, since the table has no such key.
        let keys = side_rows.keys(rows, &mut key_buffer)?;
        table.find_all(keys, &mut found);
        for (index, lines) in found[..rows.count()].iter_mut().enumerate() {
            if lines.is_empty() && !keeps_unmatched {
                continue;
            }
            let key = keys.get(index);
            let first = table.next_row(lines, key);
            let is_in_result =
                if first.is_some() { kind != JoinType::Anti } else { keeps_unmatched };
            if !is_in_result {
                continue;
            }
            let row = side_rows.text(layout, &rows.get(index));
            splice.write(large, row, first.unwrap_or(&blank), output)?;
            while kind != JoinType::Semi
                && let Some(held) = table.next_row(lines, key)
            {
                splice.write(large, row, held, output)?;
            }
        }
        Ok(())
    })
}

/// The message for a join whose type does not let a mapper hold this side.
pub fn refusal(kind: JoinType, side: Side) -> String {
    let mut what = format!("--type {}", kind.name());
    if kind.can_hold(side.other()) {
        what += &format!(" by holding the {} side", side.name());
    }
    format!(
        "a map-side join cannot give {what}, \
         since no mapper knows which held rows the others have matched; use {OTHER_STRATEGIES}"
    )
}

/// Adds the bad rows of the small side to this job's, since `--max-bad` limits both sides together.
/// Only the first task does so, or they would be counted many times.
fn carry_bad_rows(count: u32) {
    if count > 0 && task::partition() == Some(0) {
        report::counter("Records", BAD_ROWS, count.into());
    }
}
