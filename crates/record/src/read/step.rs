//! A step on the way from the rows of a file to those that a pattern gets.
//!
//! A step drops rows, repeats them, or gives them a column. It copies no row: the next step gets a
//! selection vector, as in a column store, and the new column beside the old ones.

use std::ops::Range;

use anyhow::Result;

use super::decoded::{Decoded, NewColumn};
use super::rows::{BATCH, DerivedValues, Rows};

/// A step that has written more text than this for several rows fails as if one of them were bad.
/// It then gets them one by one, and so its memory follows the longest value and not the batch.
pub const MAX_BATCH_BYTES: usize = 1 << 20;

pub trait Step {
    /// Works on at most [`BATCH`] rows. If any is bad this fails for all, and gets them again one by
    /// one.
    fn run<'a>(&'a mut self, rows: &Rows<'a>) -> Result<Produced<'a>>;
}

/// The rows that a step passes on. There may be more than [`BATCH`].
#[derive(Clone, Copy)]
pub struct Produced<'a> {
    /// For each of them, the index of the row that it comes from. `None` passes each row on once.
    pub sources: Option<&'a [u8]>,
    /// The value of each in a new derived column. A step that has `sources` gives only texts.
    pub column: Option<NewColumn<'a>>,
}

/// The index of each row's span among the flattened spans of a new column.
static EVEN_NUMBERS: [u32; BATCH] = {
    let mut numbers = [0; BATCH];
    let mut index = 0;
    while index < BATCH {
        numbers[index] = 2 * index as u32;
        index += 1;
    }
    numbers
};

impl Produced<'_> {
    /// Gives `visit` what has become of the `input`, at most [`BATCH`] rows at a time.
    pub(crate) fn each_batch(
        self,
        input: &Rows,
        mut visit: impl FnMut(Rows) -> Result<()>,
    ) -> Result<()> {
        let Some(sources) = self.sources else {
            let derived = self.with_column(input.derived().collect(), 0..input.count());
            return visit(input.with_derived(&derived));
        };
        for first in (0..sources.len()).step_by(BATCH) {
            let range = first..sources.len().min(first + BATCH);
            let pick = |all: &[u32]| picked(all, &sources[range.clone()]);
            let starts = pick(input.starts);
            let ends = pick(input.ends);
            let anchors: Vec<_> = input.derived().map(|values| pick(values.anchors)).collect();

            let count = range.len();
            let earlier = input.derived().zip(&anchors);
            let earlier = earlier.map(|(values, anchors)| DerivedValues {
                anchors: &anchors[..count],
                is_in_order: false,
                ..values
            });
            let derived = self.with_column(earlier.collect(), range);
            let decoded = Some(&Decoded::default());
            let own = Rows { starts: &starts[..count], ends: &ends[..count], decoded, ..*input };
            visit(own.with_derived(&derived))?;
        }
        Ok(())
    }
}

impl<'a> Produced<'a> {
    /// The `earlier` derived columns, and then this `range` of the new one.
    fn with_column(
        self,
        mut earlier: Vec<DerivedValues<'a>>,
        range: Range<usize>,
    ) -> Vec<DerivedValues<'a>> {
        let anchors = &EVEN_NUMBERS[..range.len()];
        if let Some(mut column) = self.column {
            if let NewColumn::Texts(texts) = &mut column {
                texts.spans = &texts.spans[range];
            }
            earlier.push(DerivedValues { column, anchors, is_in_order: true });
        }
        earlier
    }
}

#[inline]
fn picked(all: &[u32], sources: &[u8]) -> [u32; BATCH] {
    let mut picked = [0; BATCH];
    for (slot, &source) in picked.iter_mut().zip(sources) {
        *slot = all[usize::from(source)];
    }
    picked
}

/// Whether a row meets all of these conditions. `row` must be one row.
pub(crate) fn meets(conditions: &mut [Box<dyn Step>], row: &Rows) -> Result<bool> {
    for condition in conditions {
        if condition.run(row)?.sources.is_some_and(<[u8]>::is_empty) {
            return Ok(false);
        }
    }
    Ok(true)
}
