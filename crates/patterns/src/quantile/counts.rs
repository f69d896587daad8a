//! The two counts that each line from a mapper has after its pivot.

use std::io::{self, Read, Write};

use anyhow::{Context, Result};
use protocol::text::excerpt;
use protocol::{Group, Output, split_key};
use record::parse_count;

/// The error for input that the combiner or the reducer cannot use.
pub const FOREIGN: &str = "the input is not from `mr-quantile map` with the same flags";

/// The counter that is above 0 if the answer takes another round.
pub const ROUNDS_TO_COME: &str = "rounds-to-come";

/// Stands in place of a pivot on the line that counts all values. It sorts before every pivot.
pub const ALL_VALUES: &[u8] = b"";

/// Summed over all pivots up to some value, these bound how many values are at most that one.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// The lower bound.
    pub certain: u64,
    /// The upper bound.
    pub possible: u64,
}

impl Counts {
    /// For values of which none is in doubt.
    pub fn exactly(count: u64) -> Counts {
        Counts { certain: count, possible: count }
    }

    #[inline]
    pub fn write(self, pivot: &[u8], output: &mut Output) -> io::Result<()> {
        output.write_all(pivot)?;
        writeln!(output, "\t{}\t{}", self.certain, self.possible)
    }

    /// These counts, plus those on each line of a pivot.
    pub fn plus_group(mut self, group: &mut Group<impl Read>) -> Result<Counts> {
        while let Some(value) = group.next_value()? {
            self =
                self.plus_text(value).with_context(|| format!("{}: {FOREIGN}", excerpt(value)))?;
        }
        Ok(self)
    }

    #[inline]
    fn plus_text(self, text: &[u8]) -> Option<Counts> {
        let (certain, possible) = split_key(text);
        Some(Counts {
            certain: add(self.certain, certain)?,
            possible: add(self.possible, possible)?,
        })
    }
}

/// The sum must stay below `u64::MAX`, because ranks from the top are counted from the sum plus 1.
#[inline]
fn add(total: u64, count: &[u8]) -> Option<u64> {
    total.checked_add(parse_count(count)?).filter(|&sum| sum < u64::MAX)
}
