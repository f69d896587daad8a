//! The flags of `mr-quantile`, and the ranks that they ask for.

use std::path::PathBuf;

use expr::RecordFlags;
use record::Column;

use crate::shared::ranks::{Fraction, middle_ranks};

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
            return middle_ranks(count).into();
        }
        let rank_at = |share: &Fraction| {
            let place = share.rank_among(count);
            if self.by.descending { from_the_top(place) } else { place }
        };
        self.at.iter().map(rank_at).collect()
    }
}
