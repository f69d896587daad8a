//! The combiner, which adds up the counts of each pivot, and thins the pivots if they are many.
//!
//! A pivot is dropped as in the summaries of Greenwald and Khanna (2001). What is possible at it
//! becomes possible at the pivot before, and what is certain only at the one after. The totals are
//! then still bounds, so the answer is still exact, though it may take one more round.

use anyhow::Result;
use protocol::{Groups, Input, Output};

use super::counts::{ALL_VALUES, Counts};
use crate::shared::memory;

/// This is as many as 64 buffers have, and so a mapper's own pivots are rarely thinned.
const MAX_PIVOTS: usize = 1 << 18;
/// With fewer than a buffer has, a round might narrow down nothing.
const MIN_PIVOTS: usize = 1 << 14;

struct Pivot {
    key: Box<[u8]>,
    counts: Counts,
}

pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let max_bytes = memory::for_data()? / 2;
    let bytes_of = |pivot: &Pivot| pivot.key.len() + 2 * size_of::<Pivot>();
    let mut pivots = Vec::new();
    let mut bytes = 0;
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        let counts = Counts::default().plus_group(&mut group)?;
        if group.key() == ALL_VALUES {
            counts.write(ALL_VALUES, output)?;
            continue;
        }
        bytes += bytes_of(pivots.push_mut(Pivot { key: group.key().into(), counts }));
        if pivots.len() >= MAX_PIVOTS || (bytes > max_bytes && pivots.len() >= MIN_PIVOTS) {
            pivots = thinned(pivots);
            bytes = pivots.iter().map(bytes_of).sum();
        }
    }
    Ok(pivots.iter().try_for_each(|pivot| pivot.counts.write(&pivot.key, output))?)
}

/// Drops the lighter half of the pivots, but never two neighbours, the first or the last. The limit
/// is a median, since one pivot may stand for all the values outside a window.
fn thinned(pivots: Vec<Pivot>) -> Vec<Pivot> {
    let weight = |pivot: &Pivot| pivot.counts.certain.saturating_add(pivot.counts.possible);
    let mut weights: Vec<u64> = pivots.iter().map(weight).collect();
    let (_, &mut median, _) = weights.select_nth_unstable(pivots.len() / 2);

    let mut kept: Vec<Pivot> = Vec::new();
    let mut rest = pivots.into_iter();
    while let Some(pivot) = rest.next() {
        if weight(&pivot) <= median
            && let Some(before) = kept.last_mut()
            && let Some(mut after) = rest.next()
        {
            before.counts.possible = before.counts.possible.saturating_add(pivot.counts.possible);
            after.counts.certain = after.counts.certain.saturating_add(pivot.counts.certain);
            kept.push(after);
        } else {
            kept.push(pivot);
        }
    }
    kept
}
