//! The flags of `mr-quantile`, and the ranks that they ask for.

use std::path::PathBuf;
use std::str::FromStr;

use expr::RecordFlags;
use record::{Column, Decimal};

#[derive(clap::Args)]
pub struct Flags {
    /// The column, read as numbers unless it is typed
    #[arg(long, value_name = "COL", default_value = "1")]
    pub by: Column,
    /// The quantiles to find, such as 0.5,0.99 [default: the median]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub at: Vec<Fraction>,
    /// Find the K-th largest value
    #[arg(short, long, conflicts_with = "at", value_parser = clap::value_parser!(u64).range(1..))]
    pub k: Option<u64>,
    /// Count K from the smallest
    #[arg(long, requires = "k")]
    pub smallest: bool,
    /// Stop once each rank is certain to be off by at most this share of the values
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub tolerance: Option<Fraction>,
    /// The output of the round before
    #[arg(long, value_name = "FILE")]
    pub previous: Option<PathBuf>,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The column as its keys are written. They always ascend, and a `:desc` mirrors the ranks.
    pub fn ascending_column(&self) -> Column {
        Column { descending: false, ..self.by.clone() }
    }

    /// The wanted ranks among `count` values, where the smallest value has rank 1.
    ///
    /// The median has two, which are the same if the count is odd.
    pub fn ranks(&self, count: u64) -> Vec<u64> {
        let from_the_top = |place: u64| (count + 1).saturating_sub(place);
        if let Some(k) = self.k {
            let counts_from_the_bottom = self.smallest != self.by.descending;
            return vec![if counts_from_the_bottom { k } else { from_the_top(k) }];
        }
        if self.at.is_empty() {
            return vec![count.div_ceil(2), count / 2 + 1];
        }
        let rank_at = |share: &Fraction| {
            let place = share.of(count).ceiling().unwrap_or(0).max(1) as u64;
            if self.by.descending { from_the_top(place) } else { place }
        };
        self.at.iter().map(rank_at).collect()
    }
}

/// A number from 0 to 1.
#[derive(Clone)]
pub struct Fraction(pub Decimal);

impl Fraction {
    /// This share of `count`, exactly.
    pub fn of(&self, count: u64) -> Decimal {
        &self.0 * &count.into()
    }
}

impl FromStr for Fraction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Fraction, Self::Err> {
        match Decimal::parse(text.as_bytes(), b'.') {
            Ok(number) if (Decimal::ZERO..=Decimal::new(1, 0)).contains(&number) => {
                Ok(Fraction(number))
            }
            _ => Err("it must be a number from 0 to 1"),
        }
    }
}
