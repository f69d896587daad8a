//! What each of these aggregates takes from a group's histogram.

use anyhow::{Context, Result};
use record::Type;

use super::histogram::Histogram;
use crate::shared::ranks::{Fraction, middle_ranks, write_median};

const OTHER_TYPE: &str = "the values are not from `mr-groupby map` with the same --agg";

#[derive(Clone, PartialEq)]
pub enum Statistic {
    Median,
    Percentile(Fraction),
    Mode,
    /// All different values, with commas between them.
    Values,
}

/// Writes statistics, with buffers that it uses again for each group.
#[derive(Default)]
pub struct Finisher {
    /// The values that have been picked, as keys.
    picked: [Vec<u8>; 2],
    scratch: Vec<u8>,
}

impl Finisher {
    /// Appends a statistic of values of this type, or nothing if there are none. A list may be too
    /// long to hold, so `spill` is given `row` after each of its values, and may empty it.
    pub fn write(
        &mut self,
        statistic: &Statistic,
        typed: &Type,
        histogram: &mut Histogram,
        row: &mut Vec<u8>,
        spill: impl FnMut(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let total = histogram.total();
        if total == 0 {
            return Ok(());
        }
        match statistic {
            Statistic::Values => return self.write_list(typed, histogram, row, spill),
            Statistic::Median => {
                for (rank, picked) in middle_ranks(total).into_iter().zip(&mut self.picked) {
                    histogram.write_key_at(rank, picked)?;
                }
                let [lower, upper] = &self.picked;
                return write_median(typed, [lower, upper], row).context(OTHER_TYPE);
            }
            Statistic::Percentile(share) => {
                histogram.write_key_at(share.rank_among(total), &mut self.picked[0])?
            }
            Statistic::Mode => self.pick_commonest(histogram)?,
        }
        typed.write_key(&self.picked[0], &mut self.scratch, row).context(OTHER_TYPE)
    }

    /// Of values that are equally common, the first stays.
    fn pick_commonest(&mut self, histogram: &mut Histogram) -> Result<()> {
        let mut highest = 0;
        histogram.each(|value, count| {
            if count > highest {
                highest = count;
                value.write_key(&mut self.picked[0]);
            }
            Ok(())
        })
    }

    fn write_list(
        &mut self,
        typed: &Type,
        histogram: &mut Histogram,
        row: &mut Vec<u8>,
        mut spill: impl FnMut(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let key = &mut self.picked[0];
        let mut separator = None;
        histogram.each(|value, _| {
            row.extend(separator.replace(b','));
            value.write_key(key);
            typed.write_key(key, &mut self.scratch, row).context(OTHER_TYPE)?;
            spill(row)
        })
    }
}
