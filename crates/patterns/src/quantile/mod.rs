//! The k-th value, the median and quantiles, by distributed selection.
//!
//! A mapper sorts a buffer of values at a time and sends some thousand of them as pivots, each with
//! two counts that add up over all buffers:
//!
//! ```text
//! <TAB>values<TAB>values           the number of values in all, which sorts first
//! pivot<TAB>certain<TAB>possible   how many more are, and may be, at most this pivot
//! ```
//!
//! From their running totals the reducer knows between which two pivots each wanted rank lies. If
//! they are one, that is the answer. If not, the next round looks only between them, where there
//! are some thousand times fewer values. No rank is ever estimated.

mod map;
mod plan;
mod reduce;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use record::{Column, Decimal, Reading};

use crate::shared::role::Role;

/// Starts each line of a round's output that is not yet the answer.
const WINDOW: &[u8] = b"between\t";

#[derive(clap::Args)]
pub struct Flags {
    /// The column, read as numbers unless it is typed
    #[arg(long, value_name = "COL", default_value = "1")]
    by: Column,
    /// The quantiles to find, such as 0.5,0.99 [default: the median]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', allow_hyphen_values = true)]
    at: Vec<Fraction>,
    /// Find the K-th largest value
    #[arg(short, long, conflicts_with = "at", value_parser = clap::value_parser!(u64).range(1..))]
    k: Option<u64>,
    /// Count K from the smallest
    #[arg(long, requires = "k")]
    smallest: bool,
    /// Stop once each rank is certain to be off by at most this share of the values
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    tolerance: Option<Fraction>,
    /// The output of the round before
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone)]
pub(crate) struct Fraction(Decimal);

impl FromStr for Fraction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Fraction, Self::Err> {
        let number = Decimal::parse(text.as_bytes(), b'.').ok();
        number
            .filter(|number| (Decimal::ZERO..=1.into()).contains(number))
            .map(Fraction)
            .ok_or("it must be a number from 0 to 1")
    }
}

impl Flags {
    fn column(&self) -> Column {
        Column { descending: false, ..self.by.clone() }
    }

    /// The wanted ranks among `count` values, from 1 for the smallest.
    fn ranks(&self, count: u64) -> Vec<u64> {
        let of = |Fraction(share): &Fraction| {
            (share * &count.into()).ceiling().unwrap_or(0).max(1) as u64
        };
        match self.k {
            Some(k) if self.smallest != self.by.descending => vec![k],
            Some(k) => vec![(count + 1).saturating_sub(k)],
            None if self.at.is_empty() => vec![count.div_ceil(2), count / 2 + 1],
            None if self.by.descending => {
                self.at.iter().map(|share| (count + 1).saturating_sub(of(share))).collect()
            }
            None => self.at.iter().map(of).collect(),
        }
    }
}

pub fn run(role: &Role<Flags>) -> ExitCode {
    match role {
        Role::Map(flags) => protocol::run(|input, output| map::run(flags, input, output)),
        Role::Combine(_) => protocol::run(|input, output| reduce::combine(input, output)),
        Role::Reduce(flags) => protocol::run(|input, output| reduce::select(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
